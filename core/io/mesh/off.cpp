// Geomview's Object File Format, in ASCII: OFF, COFF, NOFF and STOFF.
#include <format>

#include "core/base/text.hpp"
#include "core/io/mesh/face_colors.hpp"
#include "core/io/mesh/mesh_chunks.hpp"
#include "core/io/mesh/readers.hpp"
#include "core/io/mesh/scene_assembly.hpp"
#include "core/io/mesh/text_scan.hpp"
#include "core/io/mesh/vertices.hpp"

namespace sunlit {
namespace {

/// Reads the records, one on each line, on one thread. Its state carries over between chunks.
class OffScanner {
public:
    void scan(const TextChunk& chunk, MeshChunk& mesh) {
        for (const char* line = chunk.begin; line < chunk.end; line = find_line_end(line) + 1) {
            line = skip_extended_blanks(line, chunk.end);
            if (!has_counts_ && !is_digit(*line) && *line != '#' && !is_line_end(*line)) {
                line = scan_keyword(line);
            }
            read_numbers(line, chunk.end);
            if (numbers_.empty()) {
                continue;
            }
            if (!has_counts_) {
                check_number_count(line, 2);
                vertex_count_ = remaining_vertices_ =
                    get_integer(line, 0, max_primitives, "vertex count");
                remaining_faces_ = get_integer(line, 1, max_primitives, "face count");
                has_counts_ = true;
            } else if (remaining_vertices_ != 0) {
                add_vertex(line, mesh);
                --remaining_vertices_;
            } else if (remaining_faces_ != 0) {
                add_face(line, mesh);
                --remaining_faces_;
            }
        }
    }

    [[nodiscard]] bool is_complete() const {
        return has_counts_ && remaining_vertices_ + remaining_faces_ == 0;
    }
    [[nodiscard]] bool has_lines() const { return has_lines_; }

private:
    /// The counts may follow without a blank, as in ModelNet's "OFF490 518 0".
    const char* scan_keyword(const char* text) {
        const std::string word = to_lower_case(get_word(text));
        const std::size_t prefix_size = word.find_first_not_of("stcn");
        if (prefix_size == std::string::npos || prefix_size != word.find("off")) {
            throw_unexpected_token(text, "OFF, COFF, NOFF or STOFF");
        }
        has_normals_ = word.find('n') < prefix_size;
        has_uvs_ = word.starts_with("st");
        text = skip_blanks(text + prefix_size + 3);
        if (is_keyword(get_word(text), "binary")) {
            throw ParseError{text, "binary OFF is not supported; export ASCII OFF or PLY"};
        }
        return text;
    }

    void read_numbers(const char* text, const char* end) {
        numbers_.clear();
        while (text = skip_extended_blanks(text, end), !is_line_end(*text) && *text != '#') {
            text = read_spaced_decimal(text, end, numbers_.emplace_back());
        }
    }

    void check_number_count(const char* line, std::size_t min_count) const {
        if (numbers_.size() < min_count) {
            throw_short_row(line, numbers_.size(), min_count);
        }
    }

    std::uint32_t get_integer(const char* line, std::size_t column, std::size_t limit,
                              std::string_view name) const {
        const double value = numbers_[column];
        if (!(value >= 0 && value < static_cast<double>(limit)) || value != std::floor(value)) {
            throw ParseError{
                line, std::format("{} {} is out of range: it must be an integer below {}", name,
                                  value, limit)};
        }
        return static_cast<std::uint32_t>(value);
    }

    [[nodiscard]] Float3 get_float3(std::size_t first) const {
        return to_float3({numbers_[first], numbers_[first + 1], numbers_[first + 2]});
    }

    void add_vertex(const char* line, MeshChunk& mesh) const {
        const std::size_t color_column = has_normals_ ? 6 : 3;
        check_number_count(line, color_column);
        mesh.positions.push_back({numbers_[0], numbers_[1], numbers_[2]});
        if (has_normals_) {
            mesh.normals.push_back(get_float3(3));
        }
        if (numbers_.size() >= color_column + 3 + (has_uvs_ ? 2 : 0)) {
            mesh.add_color(get_float3(color_column));
        }
    }

    void add_face(const char* line, MeshChunk& mesh) {
        const std::size_t size = get_integer(line, 0, max_primitives, "face size");
        check_number_count(line, size + 1);
        has_lines_ |= size == 2;
        const std::size_t first_triangle = mesh.triangles.size();
        append_fan(
            size, [&](std::size_t i) { return get_integer(line, i + 1, vertex_count_, "index"); },
            mesh.triangles);
        mesh.end_polygon(size);
        if (numbers_.size() >= size + 4) {
            mesh.material_indices.resize(first_triangle, no_index);
            mesh.material_indices.resize(mesh.triangles.size(),
                                         encode_face_color(get_float3(size + 1)));
        }
    }

    std::vector<double> numbers_;
    bool has_counts_ = false;
    bool has_normals_ = false;
    bool has_uvs_ = false;
    bool has_lines_ = false;
    std::size_t vertex_count_ = 0;
    std::size_t remaining_vertices_ = 0;
    std::size_t remaining_faces_ = 0;
};

}  // namespace

Scene read_off(const InputFile& source, const ReadOptions& options) {
    const TextChunks chunks(source, 0, options.chunk_bytes);
    OffScanner scanner;
    MeshChunks mesh_chunks(
        source, 1, [&](std::size_t, Buffer<char>& scratch, MeshChunk& mesh_chunk) {
            for (std::size_t index = 0; index < chunks.count(); ++index) {
                chunks.visit(index, scratch,
                             [&](const TextChunk& chunk) { scanner.scan(chunk, mesh_chunk); });
            }
        });
    if (!scanner.is_complete()) {
        source.fail("the file is truncated: it has fewer records than its header declares");
    }
    Mesh mesh = mesh_chunks.join();
    if (mesh.triangles.empty() && scanner.has_lines()) {
        reject_line_model(source);
    }
    finish_mesh(mesh, source, options.warn);
    make_color_materials(mesh);
    return scene_of(std::move(mesh));
}

}  // namespace sunlit
