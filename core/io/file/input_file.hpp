// The bytes of an input, which any number of threads may read at once.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <sunlit/buffer.hpp>

namespace sunlit {

/// The most bytes that a compressed file or a pipe may yield.
inline constexpr std::uint64_t max_stream_bytes = std::uint64_t{16} << 30;

/// A file is read in chunks rather than mapped: it takes no resident memory, and one that
/// shrinks meanwhile causes an Error rather than a signal.
class InputFile {
public:
    /// Opens a file. A pipe is read to its end.
    explicit InputFile(std::filesystem::path file);
    /// Bytes that stand for the contents of `file`.
    InputFile(std::filesystem::path file, Buffer<char> bytes);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile() = default;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }

    /// Exactly `count` bytes, which stay valid while `scratch` is left alone.
    /// At least 64 more bytes after them may be read, and hold anything.
    const char* read(std::uint64_t offset, std::size_t count, Buffer<char>& scratch) const;
    /// Up to `count` bytes.
    [[nodiscard]] std::string excerpt(std::uint64_t offset, std::size_t count) const;

    /// `text` after the file's name.
    [[nodiscard]] std::string message(std::string_view text) const;
    /// `text` after the file's name and the number of the line that holds `offset`.
    [[nodiscard]] std::string message_at_line(std::uint64_t offset, std::string_view text) const;
    /// Throws Error with `message(cause)`.
    [[noreturn]] void fail(std::string_view cause) const;
    [[noreturn]] void fail_at_byte(std::uint64_t offset, std::string_view cause) const;

private:
    struct Descriptor {
        int number = -1;
        ~Descriptor();
    };

    void read_pipe();
    [[noreturn]] void fail_with_errno() const;

    std::filesystem::path path_;
    Descriptor descriptor_;
    Buffer<char> bytes_;
    std::uint64_t size_ = 0;
};

}  // namespace sunlit
