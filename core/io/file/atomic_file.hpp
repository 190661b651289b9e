// Files that are written whole or not at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace sunlit {

/// Writes beside `path` under a hidden name; `commit` then renames that into place. Until then an
/// existing file is untouched. A symbolic link is followed, not replaced. Devices, pipes and "-"
/// (standard output) are written directly. Every failure throws Error.
class AtomicFile {
public:
    explicit AtomicFile(std::filesystem::path path);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    void write(const void* bytes, std::size_t count);
    void write(std::string_view bytes) { write(bytes.data(), bytes.size()); }
    /// Sets the offset of the next write. Pipes cannot do this.
    void seek(std::uint64_t offset);
    void commit();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// For a library that writes by name. Empty for a stream.
    [[nodiscard]] const std::filesystem::path& get_temporary_path() const { return unfinished_; }

private:
    std::filesystem::path path_;
    std::filesystem::path target_;
    std::filesystem::path unfinished_;
    int descriptor_ = -1;
};

/// Makes `bytes` the whole content of `path`.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether `path` is standard output, a device or a pipe.
bool is_stream(const std::filesystem::path& path);

/// The absolute name of the file that writing to `path` would replace, links followed.
std::filesystem::path resolve_output_path(const std::filesystem::path& path);

/// Throws the Error that writing to `path` would, so that a job can fail before its long work.
void check_writable(const std::filesystem::path& path);

/// For a process that is about to exit: removes every unfinished file, and from now on blocks
/// any thread that opens or commits one.
void abandon_output_files();

}  // namespace sunlit
