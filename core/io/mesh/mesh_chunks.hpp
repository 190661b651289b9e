// Assembling one mesh from chunks that threads parse independently.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <sunlit/mesh.hpp>
#include <vector>

#include "core/io/file/input_file.hpp"
#include "core/io/mesh/point_attributes.hpp"
#include "core/io/mesh/polygons.hpp"

namespace sunlit {

/// An index relative to the chunk's first element, which may be negative. It differs from an
/// absolute index in its top bit, which `max_primitives` leaves free.
inline constexpr std::uint32_t local_index_bias = 1 << 27;
constexpr std::uint32_t encode_local_index(std::int64_t index) {
    return static_cast<std::uint32_t>(index - local_index_bias);
}

/// The arrays of one chunk. `colors` may be shorter than `positions`, and the per-triangle arrays
/// may be shorter than `triangles`.
template <template <class> class Array>
struct ChunkArrays {
    Array<std::array<double, 3>> positions;
    /// sRGB, on the scale that `infer_color_scale` finds from the largest value in the file.
    Array<Float3> colors;
    Array<Float3> normals;
    Array<Float2> uvs;
    Array<PointAttributes> point_attributes;
    Array<Triangle> triangles;
    Array<Triangle> normal_indices;
    Array<Triangle> uv_indices;
    Array<std::uint32_t> material_indices;
    Array<PolygonRun> polygons;
};

/// The output of parsing one chunk.
struct MeshChunk : ChunkArrays<Buffer> {
    /// Gives the last position a color.
    void add_color(const Float3& color) {
        colors.resize(positions.size() - 1, Float3{-1, -1, -1});
        colors.push_back(color);
    }
    /// Records that the last `vertex_count` - 2 triangles are the fan of one polygon.
    void end_polygon(std::size_t vertex_count) {
        record_polygon(vertex_count, triangles.size(), polygons);
    }
};

/// The element counts of a chunk, or of all chunks before it.
struct ElementCounts {
    std::size_t positions = 0;
    std::size_t normals = 0;
    std::size_t uvs = 0;
    std::size_t triangles = 0;
};

class MeshChunks {
public:
    using Reader = std::function<void(std::size_t index, Buffer<char>& scratch, MeshChunk& chunk)>;

    /// Calls `read` for `count` chunks, as `for_each_chunk` does.
    MeshChunks(const InputFile& source, std::size_t count, const Reader& read);

    [[nodiscard]] const ElementCounts& get_preceding_counts(std::size_t index) const {
        return starts_[index];
    }
    [[nodiscard]] const ElementCounts& get_total_counts() const { return starts_.back(); }
    /// Whether any face has such indices. `join` omits them if they equal the position indices.
    [[nodiscard]] bool has_normal_indices() const { return has_normal_indices_; }
    [[nodiscard]] bool has_uv_indices() const { return has_uv_indices_; }

    /// Concatenates the chunks, releasing each in turn, and triangulates the polygons. If a chunk
    /// has an index out of range, `report_invalid_index` is called with its index and may throw a
    /// better message.
    Mesh join(const std::function<void(std::size_t)>& report_invalid_index = {});

private:
    template <class T>
    using View = std::span<const T>;
    struct StoredChunk : ChunkArrays<View> {
        std::shared_ptr<const Buffer<char>> memory;
        float max_channel = 0;
    };
    class BlockAllocator;

    /// Whether an attribute's indices equal the position indices, so that the mesh needs none.
    [[nodiscard]] bool is_per_vertex(View<Triangle> StoredChunk::* indices,
                                     std::size_t ElementCounts::* count) const;
    [[nodiscard]] Mesh allocate() const;
    [[nodiscard]] Vec3 compute_origin() const;
    void copy_vertices(std::size_t index, float color_scale, Mesh& mesh) const;
    bool copy_triangles(std::size_t index, Mesh& mesh) const;

    const InputFile& source_;
    std::vector<StoredChunk> chunks_;
    std::vector<ElementCounts> starts_;
    bool has_normal_indices_ = false;
    bool has_uv_indices_ = false;
};

}  // namespace sunlit
