#include "core/io/mesh/ply/ply_faces.hpp"

#include <atomic>

#include "core/io/mesh/parallel_read.hpp"
#include "core/io/mesh/ply/ply_body.hpp"
#include "core/io/mesh/polygons.hpp"

namespace sunlit::ply {
namespace {

/// A record is `before` bytes, a one-byte length, that many four-byte indices, and `after` bytes.
struct FaceLayout {
    std::size_t before = 0;
    std::size_t after = 0;
    bool big_endian = false;

    [[nodiscard]] std::size_t get_record_size(std::size_t length) const {
        return before + 1 + 4 * length + after;
    }
    [[nodiscard]] std::size_t get_vertex_count(const char* record) const {
        return load_scalar<std::uint8_t>(record + before);
    }
    [[nodiscard]] std::uint32_t get_vertex_index(const char* record, std::size_t i) const {
        return load_scalar<std::uint32_t>(record + before + 1 + 4 * i, big_endian);
    }
};

std::optional<FaceLayout> get_face_layout(const Header& header, const Element& faces) {
    FaceLayout layout{.big_endian = header.encoding == Header::big_endian};
    bool list_seen = false;
    for (const Property& property : faces.properties) {
        if (property.role == vertex_indices && property.length_type == Scalar::u8 &&
            (property.type == Scalar::i32 || property.type == Scalar::u32)) {
            list_seen = true;
        } else if (property.length_type || property.role == texture_index) {
            return std::nullopt;
        } else {
            (list_seen ? layout.after : layout.before) += get_byte_size(property.type);
        }
    }
    return faces.kind == Element::faces && !header.colored_faces ? std::optional(layout)
                                                                 : std::nullopt;
}

struct FaceBlock {
    std::uint64_t offset = 0;
    std::size_t bytes = 0;
    std::size_t first_triangle = 0;
    std::size_t triangles = 0;
};

/// The blocks, assuming that every face is a triangle. Reads nothing.
std::vector<FaceBlock> assume_triangles(const FaceLayout& layout, std::uint64_t offset,
                                        std::size_t count, std::size_t chunk_bytes) {
    const std::size_t stride = layout.get_record_size(3);
    const std::size_t step = chunk_bytes / stride + 1;
    std::vector<FaceBlock> blocks;
    for (std::size_t first = 0; first < count; first += step) {
        const std::size_t size = std::min(step, count - first);
        blocks.push_back({offset + first * stride, size * stride, first, size});
    }
    return blocks;
}

/// Scans the list lengths on one thread. No blocks if the faces overrun the file.
std::vector<FaceBlock> scan_face_blocks(const InputFile& source, const FaceLayout& layout,
                                        std::uint64_t offset, std::size_t count,
                                        std::size_t chunk_bytes) {
    std::vector<FaceBlock> blocks;
    Buffer<char> scratch;
    for (std::size_t triangles = 0; count != 0;) {
        const std::size_t size =
            std::min<std::uint64_t>(chunk_bytes + layout.before, source.size() - offset);
        const char* const bytes = source.read(offset, size, scratch);
        FaceBlock block{offset, 0, triangles, 0};
        for (; count != 0 && block.bytes + layout.before < size; --count) {
            const std::size_t length = layout.get_vertex_count(bytes + block.bytes);
            block.bytes += layout.get_record_size(length);
            block.triangles += std::max<std::size_t>(length, 2) - 2;
        }
        offset += block.bytes;
        triangles += block.triangles;
        if (block.bytes == 0 || offset > source.size()) {
            return {};
        }
        blocks.push_back(block);
    }
    return blocks;
}

/// Returns whether the block is as expected and its indices are in range.
bool read_block(const InputFile& source, FaceLayout layout, const FaceBlock& block,
                Buffer<char>& scratch, Mesh& mesh) {
    const char* record = source.read(block.offset, block.bytes, scratch);
    const char* const end = record + block.bytes;
    Triangle* const out = mesh.triangles.data() + block.first_triangle;
    const std::size_t capacity = block.triangles;
    Buffer<PolygonRun> polygons;
    std::uint32_t triangle_count = 0;
    std::uint32_t max_index = 0;
    while (static_cast<std::size_t>(end - record) >= layout.get_record_size(0)) {
        const std::size_t length = layout.get_vertex_count(record);
        if (layout.get_record_size(length) > static_cast<std::size_t>(end - record) ||
            triangle_count + length > capacity + 2) {
            return false;
        }
        if (length == 3) [[likely]] {
            // A constant step spares the next record from waiting for this one's length.
            const Triangle triangle{layout.get_vertex_index(record, 0),
                                    layout.get_vertex_index(record, 1),
                                    layout.get_vertex_index(record, 2)};
            max_index = std::max({max_index, triangle[0], triangle[1], triangle[2]});
            std::copy(triangle.begin(), triangle.end(), out[triangle_count++].begin());
            record += layout.get_record_size(3);
            continue;
        }
        for (std::size_t i = 0; i < length; ++i) {
            max_index = std::max(max_index, layout.get_vertex_index(record, i));
        }
        for (std::size_t i = 2; i < length; ++i) {
            out[triangle_count++] = {layout.get_vertex_index(record, 0),
                                     layout.get_vertex_index(record, i - 1),
                                     layout.get_vertex_index(record, i)};
        }
        record_polygon(length, triangle_count, polygons);
        record += layout.get_record_size(length);
    }
    if (record != end || triangle_count != capacity || max_index >= mesh.positions.size()) {
        return false;
    }
    triangulate_polygons(source, polygons, block.first_triangle, mesh);
    return true;
}

bool read_blocks(const InputFile& source, const FaceLayout& layout,
                 const std::vector<FaceBlock>& blocks, Mesh& mesh) {
    if (blocks.empty()) {
        return false;
    }
    const FaceBlock& last = blocks.back();
    const std::size_t triangles = last.first_triangle + last.triangles;
    if (!is_end_of_file(source, last.offset + last.bytes) || triangles > max_primitives) {
        return false;
    }
    mesh.triangles = Buffer<Triangle>(triangles);
    std::atomic<bool> valid{true};
    for_each_chunk_in_ranges(blocks.size(), [&](std::size_t index, Buffer<char>& scratch) {
        if (valid && !read_block(source, layout, blocks[index], scratch, mesh)) {
            valid = false;
        }
    });
    return valid;
}

}  // namespace

bool has_plain_faces(const Header& header, const Element& element) {
    return get_face_layout(header, element).has_value();
}

bool read_plain_faces(const InputFile& source, const Header& header, const Element& faces,
                      std::uint64_t offset, std::size_t chunk_bytes, Mesh& mesh) {
    const std::optional<FaceLayout> layout = get_face_layout(header, faces);
    return layout &&
           (read_blocks(source, *layout,
                        assume_triangles(*layout, offset, faces.count, chunk_bytes), mesh) ||
            read_blocks(source, *layout,
                        scan_face_blocks(source, *layout, offset, faces.count, chunk_bytes), mesh));
}

}  // namespace sunlit::ply
