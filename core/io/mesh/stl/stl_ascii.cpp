#include "core/io/mesh/stl/stl_ascii.hpp"

#include <format>

#include "core/base/text.hpp"
#include "core/io/mesh/parallel_read.hpp"
#include "core/io/mesh/text_scan.hpp"
#include "core/io/mesh/vertex_welding.hpp"
#include "core/io/mesh/vertices.hpp"

namespace sunlit {
namespace {

std::string format_facet_error(std::size_t vertices) {
    return std::format("a facet has {} vertices; it needs 3", vertices);
}

/// The vertex counts at the borders of a chunk, which may start and end inside a facet.
struct FacetCounts {
    /// Where the first facet ends, and the chunk's vertices before that. Later facets are checked
    /// against it while scanning.
    std::optional<std::uint64_t> first_end;
    std::size_t vertices_before = 0;
    /// Vertices after the last end of a facet.
    std::size_t open_vertices = 0;
    /// Whether the last keyword is "endsolid", if there is any.
    std::optional<bool> closed;
};

struct StlChunk {
    std::vector<Vec3> positions;
    FacetCounts counts;
    /// The index of the first position of each solid that starts in the chunk, and its name.
    std::vector<std::pair<std::size_t, std::string>> solids;
};

class StlScanner {
public:
    StlScanner(const TextChunk& chunk, StlChunk& output)
        : chunk_(chunk), output_(output), counts_(output.counts) {}

    void run() {
        for (const char* text = chunk_.begin; text < chunk_.end;) {
            text = is_space(*text) ? text + 1 : scan_statement(text);
        }
    }

private:
    /// Setting a bit makes letters lower case, so that a word is compared in one step.
    static bool starts_with(const char* text, std::string_view keyword) {
        std::uint64_t word = 0;
        std::uint64_t expected = 0;
        std::memcpy(&word, text, keyword.size());
        std::memcpy(&expected, keyword.data(), keyword.size());
        return (word | (0x2020202020202020 >> (64 - 8 * keyword.size()))) == expected;
    }

    const char* scan_statement(const char* text) {
        counts_.closed = false;
        if (starts_with(text, "vertex")) {
            return scan_vertex(text + 6);
        }
        if (starts_with(text, "facet") || starts_with(text, "outer")) {
            return text + 5;
        }
        if (starts_with(text, "normal")) {
            return skip_normal(text + 6);
        }
        if (starts_with(text, "loop")) {
            return text + 4;
        }
        if (starts_with(text, "endloop")) {
            return end_facet(text) + 7;
        }
        if (starts_with(text, "endfacet")) {
            return end_facet(text) + 8;
        }
        return scan_rare_statement(text);
    }

    const char* scan_rare_statement(const char* text) {
        if (const char* const next = skip_extended_blanks(text, chunk_.end); next != text) {
            return next;
        }
        const bool is_end = starts_with(text, "end") && is_blank(text[3]);
        const char* const word = is_end ? skip_blanks(text + 3) : text;
        if (is_end && (starts_with(word, "loop") || starts_with(word, "facet"))) {
            return end_facet(word) + get_word(word).size();
        }
        counts_.closed = is_end || starts_with(text, "endsolid");
        if (!*counts_.closed && !starts_with(text, "solid") && !starts_with(text, "color") &&
            *text != '#') {
            throw_unexpected_token(text, "an STL keyword such as 'facet' or 'vertex'");
        }
        // A name runs to the end of the line, unless the entire solid is on that line.
        while (!is_line_end(*text) &&
               !(starts_with(text, " facet ") && starts_with(text + 7, "normal "))) {
            ++text;
        }
        if (!is_end && starts_with(word, "solid")) {
            output_.solids.emplace_back(output_.positions.size(),
                                        trim_whitespace({word + 5, text}));
        }
        return text;
    }

    /// No number holds an 'o', which starts the "outer" that may follow on the same line.
    static const char* skip_normal(const char* text) {
        while (!is_line_end(*text) && (*text | 0x20) != 'o') {
            ++text;
        }
        return text;
    }

    const char* scan_vertex(const char* text) {
        Vec3& position = output_.positions.emplace_back();
        for (double* const coordinate : {&position.x, &position.y, &position.z}) {
            text = read_spaced_decimal(text, chunk_.end, *coordinate);
        }
        ++counts_.open_vertices;
        return text;
    }

    const char* end_facet(const char* text) {
        if (!counts_.first_end) {
            counts_.first_end = chunk_.get_offset(text);
            counts_.vertices_before = counts_.open_vertices;
        } else if (counts_.open_vertices != 3 && counts_.open_vertices != 0) {
            throw ParseError{text, format_facet_error(counts_.open_vertices)};
        }
        counts_.open_vertices = 0;
        return text;
    }

    const TextChunk& chunk_;
    StlChunk& output_;
    FacetCounts& counts_;
};

void check_facets(const InputFile& source, const std::vector<FacetCounts>& chunk_counts,
                  const WarningHandler& warn) {
    std::size_t open = 0;
    bool closed = false;
    for (const FacetCounts& counts : chunk_counts) {
        if (counts.first_end) {
            open += counts.vertices_before;
            if (open != 3 && open != 0) {
                throw Error(source.message_at_line(*counts.first_end, format_facet_error(open)));
            }
            open = 0;
        }
        open += counts.open_vertices;
        closed = counts.closed.value_or(closed);
    }
    if (open != 0) {
        throw Error(source.message_at_line(source.size(), "the file is truncated within a facet"));
    }
    if (!closed) {
        warn(source.message("there is no final 'endsolid'; the file may be truncated"));
    }
}

/// Chooses the origin from short ranges throughout the file, so that positions can be stored as
/// floats while they are parsed.
Vec3 sample_stl_origin(const InputFile& source) {
    constexpr std::size_t max_range_count = 32;
    const TextChunks ranges(source, 0, 2048);
    const std::size_t range_count = std::min(ranges.count(), max_range_count);
    std::vector<Vec3> positions;
    Buffer<char> scratch;
    for (std::size_t i = 0; i < range_count; ++i) {
        ranges.visit(i * ranges.count() / range_count, scratch, [&](const TextChunk& chunk) {
            StlChunk parsed;
            try {
                StlScanner(chunk, parsed).run();
            } catch (const ParseError&) {
                // The full scan reports the first error of the file.
                return;
            }
            positions.append_range(parsed.positions);
        });
    }
    return choose_origin(positions.size(), [&](std::size_t index) { return positions[index]; });
}

/// Welds the first `triangle_count` triangles of `vertices`, and removes them from it.
void flush_triangles(std::size_t triangle_count, Buffer<Float3>& vertices, Mesh& mesh) {
    append_welded_triangles(
        triangle_count,
        [&](std::size_t first, std::size_t count, Float3* output) {
            std::copy_n(&vertices[3 * first], 3 * count, output);
        },
        mesh);
    vertices.erase(vertices.begin(), vertices.begin() + 3 * triangle_count);
}

}  // namespace

Mesh read_ascii_stl(const InputFile& source, const ReadOptions& options) {
    const TextChunks chunks(source, 0, options.chunk_bytes);
    Mesh mesh{.origin = sample_stl_origin(source)};
    // Few facets are shorter, and pages that stay unused are never touched.
    constexpr std::size_t short_facet_bytes = 100;
    mesh.triangles.reserve(source.size() / short_facet_bytes);
    mesh.positions.reserve(source.size() / short_facet_bytes);
    std::vector<FacetCounts> chunk_counts;
    Buffer<Float3> unwelded;
    // Batches bound the memory of the vertices that are not welded yet.
    std::vector<StlChunk> batch(64 * parallel::get_concurrency());
    for (std::size_t start = 0; start < chunks.count(); start += batch.size()) {
        batch.resize(std::min(batch.size(), chunks.count() - start));
        for_each_chunk(batch.size(), [&](std::size_t index, Buffer<char>& scratch) {
            StlChunk parsed{.positions = std::move(batch[index].positions)};
            parsed.positions.clear();
            chunks.visit(start + index, scratch,
                         [&](const TextChunk& chunk) { StlScanner(chunk, parsed).run(); });
            batch[index] = std::move(parsed);
        });
        std::vector<std::size_t> offsets;
        for (const StlChunk& parsed : batch) {
            offsets.push_back(unwelded.size());
            for (const auto& [first_vertex, name] : parsed.solids) {
                const auto first_triangle = static_cast<std::uint32_t>(
                    mesh.triangles.size() + (unwelded.size() + first_vertex) / 3);
                if (!mesh.parts.empty() && mesh.parts.back().first_triangle == first_triangle) {
                    mesh.parts.pop_back();
                }
                mesh.parts.push_back({std::make_shared<const Part>(Part{name}),
                                      mesh.parts.empty() ? 0 : first_triangle});
            }
            unwelded.resize(unwelded.size() + parsed.positions.size());
            chunk_counts.push_back(parsed.counts);
        }
        parallel::for_each(batch.size(), [&](std::size_t index) {
            std::ranges::transform(
                batch[index].positions, unwelded.data() + offsets[index],
                [origin = mesh.origin](Vec3 position) { return to_float3(position - origin); });
        });
        flush_triangles(unwelded.size() / 3 / weld_block_triangles * weld_block_triangles, unwelded,
                        mesh);
    }
    check_facets(source, chunk_counts, options.warn);
    flush_triangles(unwelded.size() / 3, unwelded, mesh);
    std::erase_if(mesh.parts, [&](const PartRange& range) {
        return range.first_triangle >= mesh.triangles.size();
    });
    if (mesh.parts.size() == 1) {
        mesh.parts.clear();
    }
    return mesh;
}

}  // namespace sunlit
