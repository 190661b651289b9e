// Splitting a text file into chunks of complete lines that threads parse independently.
#pragma once

#include <functional>
#include <string>

#include "core/io/file/input_file.hpp"

namespace sunlit {

inline constexpr std::size_t max_line_bytes = std::size_t{256} << 20;
/// A backslash joins two lines only if no more blanks than this follow it.
inline constexpr std::ptrdiff_t max_blanks_after_backslash = 30;

/// Complete lines, including the last terminator, so that a scanner need not check for `end` within
/// a line. At least 64 bytes after `end` may be read.
struct TextChunk {
    const char* begin = nullptr;
    const char* end = nullptr;
    /// The file offset of `begin`.
    std::uint64_t offset = 0;
    /// Whether the file ends here without a line terminator, so that one was appended.
    bool is_unterminated = false;

    [[nodiscard]] std::uint64_t get_offset(const char* position) const {
        return offset + (position - begin);
    }
};

/// Thrown by a scanner. `TextChunks::visit` converts it to an Error with the file and the line.
struct ParseError {
    /// The chunk's end if more text was expected.
    const char* position;
    std::string cause;
};

/// The file's size, excluding trailing NULs and the MS-DOS end-of-file character.
std::uint64_t find_text_end(const InputFile& source);

class TextChunks {
public:
    /// The text starts at `start`, or after a byte order mark there.
    TextChunks(const InputFile& source, std::uint64_t start, std::size_t chunk_bytes);

    [[nodiscard]] std::size_t count() const;

    /// Calls `scan` with a chunk, unless no line starts in it. A line that ends in a backslash
    /// stays with the next.
    void visit(std::size_t index, Buffer<char>& scratch,
               const std::function<void(const TextChunk&)>& scan) const;

private:
    TextChunk read(std::size_t index, Buffer<char>& scratch) const;

    const InputFile& source_;
    std::uint64_t start_;
    std::uint64_t end_;
    std::size_t chunk_bytes_;
};

}  // namespace sunlit
