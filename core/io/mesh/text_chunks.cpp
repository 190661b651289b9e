#include "core/io/mesh/text_chunks.hpp"

#include <format>
#include <sunlit/error.hpp>

#include "core/io/mesh/text_scan.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// How far before a line end both neighboring chunks look for a backslash.
constexpr std::size_t lookbehind_bytes = max_blanks_after_backslash + 2;

/// The first offset in `text` after `from`, and up to `to`, where a chunk may start.
std::size_t find_chunk_boundary(std::string_view text, std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < std::min(to, text.size()); ++i) {
        if (is_line_end(text[i])) {
            const std::size_t lookbehind = std::min(i, lookbehind_bytes);
            const std::string_view before = text.substr(i - lookbehind, lookbehind);
            const std::size_t last = before.find_last_not_of(" \t\r\n");
            if (last == std::string_view::npos || before[last] != '\\') {
                return i + 1;
            }
        }
    }
    return std::string_view::npos;
}

}  // namespace

std::uint64_t find_text_end(const InputFile& source) {
    constexpr std::uint64_t max_padding_bytes = 16;
    const std::uint64_t start = source.size() - std::min(source.size(), max_padding_bytes);
    const std::string tail = source.excerpt(start, max_padding_bytes);
    return start + (tail.find_last_not_of(std::string_view("\0\x1a", 2)) + 1);
}

TextChunks::TextChunks(const InputFile& source, std::uint64_t start, std::size_t chunk_bytes)
    : source_(source),
      start_(start + (source.excerpt(start, 3) == byte_order_mark ? 3 : 0)),
      end_(std::max(start_, find_text_end(source))),
      chunk_bytes_(chunk_bytes) {}

std::size_t TextChunks::count() const { return parallel::chunk_count(end_ - start_, chunk_bytes_); }

TextChunk TextChunks::read(std::size_t index, Buffer<char>& scratch) const {
    const std::uint64_t nominal = start_ + index * chunk_bytes_;
    const std::size_t prefix_bytes = std::min<std::uint64_t>(nominal - start_, lookbehind_bytes);
    const std::uint64_t offset = nominal - prefix_bytes;
    const std::size_t nominal_end = prefix_bytes + chunk_bytes_;
    for (std::size_t lookahead_bytes = 256;; lookahead_bytes *= 4) {
        const std::size_t size =
            std::min<std::uint64_t>(nominal_end + lookahead_bytes, end_ - offset);
        const std::string_view text(source_.read(offset, size, scratch), size);
        const std::size_t first =
            index == 0 ? 0 : find_chunk_boundary(text, prefix_bytes, nominal_end);
        if (first == std::string_view::npos) {
            return {};
        }
        const std::size_t last = find_chunk_boundary(text, nominal_end, size);
        if (last != std::string_view::npos) {
            return {text.data() + first, text.data() + last, offset + first};
        }
        if (offset + size == end_) {
            const bool is_unterminated = !is_line_end(text.back());
            Buffer<char> terminated(size - first + 1);
            *std::copy(text.begin() + first, text.end(), terminated.data()) = '\n';
            scratch = std::move(terminated);
            return {scratch.data(), scratch.data() + scratch.size(), offset + first,
                    is_unterminated};
        }
        if (lookahead_bytes >= max_line_bytes) {
            throw Error(source_.message_at_line(
                offset + nominal_end,
                std::format("longer than the limit of {} MiB for a line", max_line_bytes >> 20)));
        }
    }
}

void TextChunks::visit(std::size_t index, Buffer<char>& scratch,
                       const std::function<void(const TextChunk&)>& scan) const {
    const TextChunk chunk = start_ == end_ ? TextChunk{} : read(index, scratch);
    try {
        if (chunk.begin != chunk.end) {
            scan(chunk);
        }
    } catch (const ParseError& error) {
        const bool is_truncated =
            error.position == chunk.end || chunk.get_offset(find_line_end(error.position)) >= end_;
        throw Error(source_.message_at_line(
            chunk.get_offset(error.position),
            error.cause + (is_truncated ? "; the file seems truncated" : "")));
    }
}

}  // namespace sunlit
