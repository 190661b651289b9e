// Point clouds as delimited text, one point in each row.
#include <atomic>
#include <format>

#include "core/base/text.hpp"
#include "core/io/mesh/mesh_chunks.hpp"
#include "core/io/mesh/vertices.hpp"
#include "core/io/point_cloud/text_layout.hpp"

namespace sunlit {
namespace xyz {
namespace {

class RowReader {
public:
    RowReader(const Layout& layout, MeshChunk& points)
        : layout_(layout),
          points_(points),
          has_color_(has_roles(layout.columns, red, 3)),
          has_normal_(has_roles(layout.columns, nx, 3)),
          has_attributes_(has_roles(layout.columns, intensity) ||
                          has_roles(layout.columns, classification)) {
        values_.fill(std::nan(""));
    }

    /// Returns the sum of the point counts that the chunk declares.
    std::uint64_t read_chunk(const TextChunk& chunk) {
        std::uint64_t declared_count = 0;
        for (const char* line = chunk.begin; line < chunk.end; ++line) {
            if (is_line_end(*line)) {
                continue;
            }
            if (const char* const end = read_plain_row(line)) [[likely]] {
                add_point();
                line = find_line_end(end);
                continue;
            }
            const char* const end = find_line_end(line);
            line += std::string_view(line, end).starts_with(byte_order_mark)
                        ? byte_order_mark.size()
                        : 0;
            // A lone number at the very end is the start of a truncated row.
            const bool may_be_count = !chunk.is_unterminated || end + 1 < chunk.end;
            if (const auto count = parse_count_line(line); count && may_be_count) {
                declared_count += *count;
            } else if (!is_skipped_line(line) &&
                       trim_whitespace({line, end}) != trim_whitespace(layout_.header)) {
                read_general_row(line);
                add_point();
            }
            line = end;
        }
        return declared_count;
    }

private:
    /// Returns a position in the row's line, or null unless each cell to read is a plain number.
    const char* read_plain_row(const char* line) {
        CellScanner scanner(line, layout_.dialect);
        for (const Role role : layout_.columns) {
            if (role < ignored) [[likely]] {
                if (!scanner.read_plain_number(values_[role])) {
                    return nullptr;
                }
            } else if (scanner.get_position() != line || !is_skipped_line(line)) {
                // Through a copy, so that the scanner itself can stay in registers.
                CellScanner copy = scanner;
                copy.read_cell();
                scanner = copy;
            } else {
                return nullptr;
            }
        }
        return scanner.get_position();
    }

    /// An attribute that is empty or not a number is NaN, as is a position with three empty cells.
    void read_general_row(const char* line) {
        CellScanner scanner(line, layout_.dialect);
        int empty_coordinate_count = 0;
        for (const auto& [column, role] : std::views::enumerate(layout_.columns)) {
            if (!scanner.has_cell()) {
                throw_short_row(line, column, layout_.columns.size());
            }
            const std::string_view cell = scanner.read_cell();
            if (role >= ignored) {
                continue;
            }
            const std::optional<double> value = parse_cell(cell, layout_.dialect.group_mark);
            if (role <= z && !value && !cell.empty()) {
                throw ParseError{line, std::format("expected a number in column {}, found '{}'",
                                                   column + 1, make_printable(cell))};
            }
            empty_coordinate_count += role <= z && cell.empty() ? 1 : 0;
            values_[role] = value.value_or(std::nan(""));
        }
        if (empty_coordinate_count % 3 != 0) {
            throw ParseError{line, "expected a number for each of x, y and z, found an empty cell"};
        }
    }

    [[nodiscard]] Float3 get_vector(Role first) const {
        return to_float3({values_[first], values_[first + 1], values_[first + 2]});
    }

    void add_point() {
        points_.positions.emplace_back() = {values_[x], values_[y], values_[z]};
        if (has_color_) {
            points_.colors.push_back(get_vector(red));
        }
        if (has_normal_) {
            points_.normals.push_back(get_vector(nx));
        }
        if (has_attributes_) {
            points_.point_attributes.push_back({.intensity = float(values_[intensity]),
                                                .classification = float(values_[classification])});
        }
    }

    const Layout& layout_;
    MeshChunk& points_;
    bool has_color_;
    bool has_normal_;
    bool has_attributes_;
    std::array<double, ignored> values_{};
};

}  // namespace
}  // namespace xyz

Scene read_xyz(const InputFile& source, const ReadOptions& options) {
    const xyz::Layout layout = xyz::detect_layout(source, options.warn);
    const TextChunks chunks(source, layout.data_offset, options.chunk_bytes);
    std::atomic<std::uint64_t> declared_count = layout.declared_count;
    const auto read = [&](std::size_t index, Buffer<char>& scratch, MeshChunk& points) {
        chunks.visit(index, scratch, [&](const TextChunk& chunk) {
            declared_count += xyz::RowReader(layout, points).read_chunk(chunk);
        });
    };
    Mesh mesh = MeshChunks(source, chunks.count(), read).join();
    if (declared_count != 0 && declared_count != mesh.positions.size()) {
        options.warn(source.message(
            std::format("the lines with a single number declare {} points, but there are {} rows",
                        declared_count.load(), mesh.positions.size())));
    }
    finish_mesh(mesh, source, options.warn);
    return scene_of(std::move(mesh));
}

}  // namespace sunlit
