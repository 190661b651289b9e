// Binary PLY with records of one size: each block's offset is known, in the file and in the mesh.

#include "core/io/mesh/parallel_read.hpp"
#include "core/io/mesh/ply/ply_body.hpp"
#include "core/io/mesh/ply/ply_faces.hpp"
#include "core/io/mesh/point_attributes.hpp"
#include "core/io/mesh/vertices.hpp"

namespace sunlit::ply {
namespace {

/// An element without lists, at the start of the body.
class Table {
public:
    Table(const InputFile& source, const Header& header, const Element& element)
        : source_(source),
          range_{header.body_offset, 0, element.count},
          big_endian_(header.encoding == Header::big_endian) {
        for (const Property& property : element.properties) {
            fields_[property.role] = {range_.stride, property.type};
            range_.stride += get_byte_size(property.type);
        }
    }

    [[nodiscard]] std::uint64_t end() const { return range_.offset + range_.count * range_.stride; }

    const char* get_record(std::size_t index, Buffer<char>& scratch) const {
        return source_.read(range_.offset + index * range_.stride, range_.stride, scratch);
    }
    [[nodiscard]] Column get_column(const char* records, int role) const {
        return {records + fields_[role].offset, range_.stride, fields_[role].type, big_endian_};
    }

    /// Calls `read(records, first, count)` on all threads.
    template <class Read>
    void for_each_block(std::size_t chunk_bytes, const Read& read) const {
        for_each_record_block(source_, range_, chunk_bytes, read);
    }

private:
    struct Field {
        std::size_t offset = 0;
        Scalar type = Scalar::u8;
    };

    const InputFile& source_;
    RecordRange range_;
    bool big_endian_;
    std::array<Field, unused + 1> fields_;
};

double load_first_value(const Column& column) {
    return load_number(column.type, column.first, column.big_endian);
}

bool is_vertex_table(const Element& element) {
    const auto is_plain = [](const Property& p) {
        const bool is_color = p.role >= red && p.role <= blue;
        return !p.length_type && (!is_color || (p.type == Scalar::u8 && p.bias == 0));
    };
    return element.kind == Element::vertices && !element.has_splats() &&
           std::all_of(element.properties.begin(), element.properties.end(), is_plain);
}

Vec3 compute_table_origin(const Table& table, std::size_t count) {
    Buffer<char> scratch;
    // Floats have been rounded already.
    if (table.get_column(table.get_record(0, scratch), x).type == Scalar::f32) {
        return {};
    }
    return choose_origin(count, [&](std::size_t vertex) {
        const char* const record = table.get_record(vertex, scratch);
        return Vec3{load_first_value(table.get_column(record, x)),
                    load_first_value(table.get_column(record, y)),
                    load_first_value(table.get_column(record, z))};
    });
}

void read_vertices(const Table& table, const Element& element, std::size_t chunk_bytes,
                   Mesh& mesh) {
    mesh.origin = compute_table_origin(table, element.count);
    mesh.positions.resize(element.count);
    mesh.normals.resize(element.has_all(nx, 3) ? element.count : 0);
    mesh.colors.resize(element.has_all(red, 3) ? element.count : 0);
    mesh.uvs.resize(element.has_all(u, 2) ? element.count : 0);
    table.for_each_block(chunk_bytes, [&](const char* records, std::size_t first,
                                          std::size_t count) {
        const auto copy = [&](auto& array, Role role, int component, double sign, double shift) {
            auto* const out = array.empty() ? nullptr : &array[first];
            table.get_column(records, role + component)
                .for_each(out ? count : 0, [=](std::size_t i, auto value) {
                    out[i][component] =
                        static_cast<float>(sign * static_cast<double>(value) + shift);
                });
        };
        for (int axis = 0; axis < 3; ++axis) {
            copy(mesh.positions, x, axis, 1, -mesh.origin[axis]);
            copy(mesh.normals, nx, axis, 1, 0);
        }
        copy(mesh.uvs, u, 0, 1, 0);
        copy(mesh.uvs, u, 1, -1, 1);
        for (std::size_t i = 0; i < count && !mesh.colors.empty(); ++i) {
            const auto byte = [&](Role role) {
                const Column column = table.get_column(records, role);
                return load_scalar<std::uint8_t>(column.first + i * column.stride);
            };
            mesh.colors[first + i] = {byte(red), byte(green), byte(blue), 255};
        }
    });
}

void read_point_attributes(const Table& table, const Element& element, std::size_t chunk_bytes,
                           Mesh& cloud) {
    Buffer<PointAttributes> attributes(element.count);
    table.for_each_block(
        chunk_bytes, [&](const char* records, std::size_t first, std::size_t count) {
            const auto copy = [&](Role role, float PointAttributes::* member) {
                table.get_column(records, role)
                    .for_each(element.has(role) ? count : 0, [&](std::size_t i, auto value) {
                        attributes[first + i].*member = static_cast<float>(value);
                    });
            };
            copy(intensity, &PointAttributes::intensity);
            copy(classification, &PointAttributes::classification);
        });
    store_point_attributes(attributes, cloud);
}

}  // namespace

std::optional<Mesh> read_tables(const InputFile& source, const Header& header,
                                const ReadOptions& options) {
    const std::vector<Element>& elements = header.elements;
    if (elements.empty() || !is_vertex_table(elements[0])) {
        return std::nullopt;
    }
    const Table vertices(source, header, elements[0]);
    const bool is_cloud = elements.size() == 1 && is_end_of_file(source, vertices.end());
    if (!is_cloud && (elements.size() != 2 || !has_plain_faces(header, elements[1]))) {
        return std::nullopt;
    }
    Mesh mesh;
    read_vertices(vertices, elements[0], options.chunk_bytes, mesh);
    if (is_cloud && (elements[0].has(intensity) || elements[0].has(classification))) {
        read_point_attributes(vertices, elements[0], options.chunk_bytes, mesh);
    }
    if (is_cloud ||
        read_plain_faces(source, header, elements[1], vertices.end(), options.chunk_bytes, mesh)) {
        return mesh;
    }
    return std::nullopt;
}

}  // namespace sunlit::ply
