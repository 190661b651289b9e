// The body of an ASCII PLY file. A line's meaning depends on its number, so lines are counted
// first.
#include <numeric>

#include "core/io/mesh/parallel_read.hpp"
#include "core/io/mesh/ply/ply_body.hpp"
#include "core/io/mesh/ply/ply_records.hpp"
#include "core/io/mesh/text_scan.hpp"

namespace sunlit::ply {
namespace {

class TextCursor {
public:
    TextCursor(const TextChunk& chunk, bool is_multiline)
        : next_(chunk.begin), end_(chunk.end), is_multiline_(is_multiline) {}

    /// Moves to the next word, on whichever line, and returns whether there is one.
    bool find_word() {
        while (next_ < end_ && is_space(*next_)) {
            ++next_;
        }
        return next_ < end_;
    }

    double next(Scalar /*type*/) {
        if (is_multiline_ && !find_word()) {
            throw_missing_records();
        }
        double value = 0;
        next_ = read_spaced_decimal(next_, end_, value);
        return value;
    }

    void start_record() {
        if (!find_word()) {
            throw_missing_records();
        }
    }

    /// Numbers that the header does not declare are skipped.
    void end_record() {
        const char* const rest = skip_blanks(next_);
        if (!is_multiline_ && !is_line_end(*rest)) {
            next_ = find_line_end(rest);
        }
    }

    [[noreturn]] void fail(std::string cause) const { throw ParseError{next_, std::move(cause)}; }
    [[nodiscard]] const char* get_position() const { return next_; }

private:
    [[noreturn]] void throw_missing_records() const {
        throw ParseError{end_, "there are fewer records than the header promises"};
    }

    const char* next_;
    const char* end_;
    /// Whether a record may go on in the next line.
    bool is_multiline_;
};

std::uint64_t count_nonblank_lines(const TextChunk& chunk) {
    // The first loop compiles to SIMD code. Few files have indented lines, and need the second.
    std::uint32_t starts = is_line_end(*chunk.begin) ? 0 : 1;
    std::uint8_t indented = is_blank(*chunk.begin) ? 1 : 0;
    for (const char* c = chunk.begin + 1; c < chunk.end; ++c) {
        const int after_end = int{c[-1] == '\n'} | int{c[-1] == '\r'};
        starts += after_end & int{*c != '\n'} & int{*c != '\r'};
        indented |= after_end & (int{*c == ' '} | int{*c == '\t'});
    }
    for (const char* line = chunk.begin; indented != 0 && line < chunk.end;
         line = find_line_end(line) + 1) {
        starts -= is_blank(*line) && is_line_end(*skip_blanks(line)) ? 1 : 0;
    }
    return starts;
}

/// Reads the records from number `first` up to `last`.
void read_records(const Header& header, std::uint64_t first, std::uint64_t last, TextCursor& cursor,
                  MeshChunk& mesh_chunk) {
    std::uint64_t start = 0;
    for (const Element& element : header.elements) {
        const std::uint64_t stop = std::min(last, start + element.count);
        if (first < stop) {
            RecordReader reader(header, element, mesh_chunk);
            for (; first < stop; ++first) {
                cursor.start_record();
                reader.read(cursor);
                cursor.end_record();
            }
        }
        start += element.count;
    }
}

/// The format only asks for white space between numbers; without a record a line, one thread reads.
Mesh read_free_form(const InputFile& source, const Header& header, std::uint64_t record_count,
                    const WarningHandler& warn) {
    const TextChunks single_chunk(source, header.body_offset, source.size());
    std::optional<std::uint64_t> trailing_offset;
    MeshChunks mesh_chunks(source, single_chunk.count(),
                           [&](std::size_t, Buffer<char>& scratch, MeshChunk& mesh_chunk) {
                               single_chunk.visit(0, scratch, [&](const TextChunk& chunk) {
                                   TextCursor cursor(chunk, true);
                                   read_records(header, 0, record_count, cursor, mesh_chunk);
                                   if (cursor.find_word()) {
                                       trailing_offset = chunk.get_offset(cursor.get_position());
                                   }
                               });
                           });
    if (trailing_offset) {
        warn(source.message_at_line(*trailing_offset,
                                    "there is more than the header counts; the rest is skipped"));
    }
    return mesh_chunks.join();
}

}  // namespace

Mesh read_ascii(const InputFile& source, const Header& header, const ReadOptions& options) {
    const TextChunks chunks(source, header.body_offset, options.chunk_bytes);
    std::vector<std::uint64_t> starts(chunks.count() + 1);
    for_each_chunk(chunks.count(), [&](std::size_t index, Buffer<char>& scratch) {
        chunks.visit(index, scratch, [&](const TextChunk& chunk) {
            starts[index + 1] = count_nonblank_lines(chunk);
        });
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::uint64_t record_count = 0;
    for (const Element& element : header.elements) {
        record_count += element.count;
    }
    if (starts.back() != record_count) {
        return read_free_form(source, header, record_count, options.warn);
    }
    const auto read = [&](std::size_t index, Buffer<char>& scratch, MeshChunk& mesh_chunk) {
        chunks.visit(index, scratch, [&](const TextChunk& chunk) {
            TextCursor cursor(chunk, false);
            read_records(header, starts[index], starts[index + 1], cursor, mesh_chunk);
        });
    };
    return MeshChunks(source, chunks.count(), read).join();
}

}  // namespace sunlit::ply
