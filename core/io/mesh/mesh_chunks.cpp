#include "core/io/mesh/mesh_chunks.hpp"

#include "core/io/mesh/parallel_read.hpp"
#include "core/io/mesh/vertices.hpp"

namespace sunlit {
namespace {

/// Calls `visit` with each array of one chunk, or with the matching arrays of several.
template <class Visit, class... Arrays>
void for_each_array(const Visit& visit, Arrays&... arrays) {
    visit(arrays.positions...);
    visit(arrays.colors...);
    visit(arrays.normals...);
    visit(arrays.uvs...);
    visit(arrays.point_attributes...);
    visit(arrays.triangles...);
    visit(arrays.normal_indices...);
    visit(arrays.uv_indices...);
    visit(arrays.material_indices...);
    visit(arrays.polygons...);
}

/// Writes plain indices to `target`, and returns whether all are below `total_count`.
bool resolve_indices(std::span<const Triangle> triangles, std::size_t preceding_count,
                     std::size_t total_count, Triangle* target) {
    const auto* const from = reinterpret_cast<const std::uint32_t*>(triangles.data());
    auto* const to = reinterpret_cast<std::uint32_t*>(target);
    const auto shift = static_cast<std::uint32_t>(preceding_count + local_index_bias);
    const auto limit = static_cast<std::uint32_t>(total_count);
    std::uint32_t outside = 0;
    for (std::size_t i = 0; i < triangles.size() * 3; ++i) {
        const std::uint32_t given = from[i] != no_index ? ~0U : 0;
        const std::uint32_t local = static_cast<std::int32_t>(from[i]) >> 31;
        const std::uint32_t index = from[i] + (shift & local & given);
        outside |= index >= limit ? given : 0;
        to[i] = index;
    }
    return outside == 0;
}

}  // namespace

/// Packs one thread's chunks into blocks, each of which is unmapped once its chunks are
/// joined. The heap would keep the memory, and would fault it in by small pages.
class MeshChunks::BlockAllocator {
public:
    StoredChunk store(MeshChunk& chunk, bool use_large_blocks) {
        // Many OBJ files repeat each position index for the normal and the texture coordinates.
        const auto clear_if_repeated = [&](Buffer<Triangle>& indices) {
            const bool is_repeated = !indices.empty() && indices == chunk.triangles;
            indices.resize(is_repeated ? 0 : indices.size());
            return is_repeated;
        };
        const bool repeats_for_normals = clear_if_repeated(chunk.normal_indices);
        const bool repeats_for_uvs = clear_if_repeated(chunk.uv_indices);
        std::size_t bytes = 0;
        for_each_array([&](const auto& array) { bytes += get_padded_size(array); }, chunk);
        if (!block_ || used_ + bytes > block_->size()) {
            block_ =
                std::make_shared<Buffer<char>>(std::max(bytes, use_large_blocks ? block_bytes : 0));
            used_ = 0;
        }
        StoredChunk stored;
        stored.memory = block_;
        const auto copy = [&]<class T>(const Buffer<T>& array, View<T>& view) {
            T* const destination = reinterpret_cast<T*>(block_->data() + used_);
            view = {destination,
                    std::uninitialized_copy_n(array.data(), array.size(), destination)};
            used_ += get_padded_size(array);
        };
        for_each_array(copy, chunk, stored);
        stored.normal_indices = repeats_for_normals ? stored.triangles : stored.normal_indices;
        stored.uv_indices = repeats_for_uvs ? stored.triangles : stored.uv_indices;
        for (const Float3& color : chunk.colors) {
            stored.max_channel = std::max({stored.max_channel, color[0], color[1], color[2]});
        }
        return stored;
    }

private:
    /// Two huge pages, minus a Buffer's padding.
    static constexpr std::size_t block_bytes = (4 << 20) - 64;

    template <class T>
    static std::size_t get_padded_size(const Buffer<T>& array) {
        return (array.size() * sizeof(T) + 15) / 16 * 16;
    }

    std::shared_ptr<Buffer<char>> block_;
    std::size_t used_ = 0;
};

MeshChunks::MeshChunks(const InputFile& source, std::size_t count, const Reader& read)
    : source_(source), chunks_(count), starts_(1) {
    struct Workspace {
        Buffer<char> scratch;
        MeshChunk chunk;
        BlockAllocator allocator;
    };
    const bool large = source.size() > 2 << 20;
    for_each_chunk<Workspace>(count, [&](std::size_t index, Workspace& workspace) {
        for_each_array([](auto& array) { array.clear(); }, workspace.chunk);
        read(index, workspace.scratch, workspace.chunk);
        chunks_[index] = workspace.allocator.store(workspace.chunk, large);
    });
    for (const StoredChunk& chunk : chunks_) {
        const ElementCounts sum = starts_.back();
        starts_.push_back({sum.positions + chunk.positions.size(),
                           sum.normals + chunk.normals.size(), sum.uvs + chunk.uvs.size(),
                           sum.triangles + chunk.triangles.size()});
        has_normal_indices_ |= !chunk.normal_indices.empty();
        has_uv_indices_ |= !chunk.uv_indices.empty();
    }
    check_count(source,
                std::max({get_total_counts().positions, get_total_counts().normals,
                          get_total_counts().uvs}),
                "vertices");
    check_count(source, get_total_counts().triangles, "triangles");
}

Vec3 MeshChunks::compute_origin() const {
    return choose_origin(get_total_counts().positions, [&](std::size_t vertex) {
        const auto starts_earlier = [&](const ElementCounts& counts) {
            return counts.positions <= vertex;
        };
        const auto start = std::partition_point(starts_.begin(), starts_.end(), starts_earlier) - 1;
        const auto& point = chunks_[start - starts_.begin()].positions[vertex - start->positions];
        return Vec3{point[0], point[1], point[2]};
    });
}

bool MeshChunks::is_per_vertex(View<Triangle> StoredChunk::* indices,
                               std::size_t ElementCounts::* count) const {
    const auto is_local = [](const Triangle& triangle) {
        return std::ranges::max(triangle) >> 31 != 0;
    };
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
        const View<Triangle> triangles = chunks_[i].triangles;
        if (!triangles.empty() && ((chunks_[i].*indices).data() != triangles.data() ||
                                   (starts_[i].*count != starts_[i].positions &&
                                    std::ranges::any_of(triangles, is_local)))) {
            return false;
        }
    }
    return get_total_counts().*count == get_total_counts().positions;
}

Mesh MeshChunks::allocate() const {
    const auto size_if_used = [&](auto array, std::size_t size) {
        const auto uses = [&](const StoredChunk& chunk) { return !(chunk.*array).empty(); };
        return std::any_of(chunks_.begin(), chunks_.end(), uses) ? size : 0;
    };
    const ElementCounts& totals = get_total_counts();
    Mesh mesh{.origin = compute_origin()};
    mesh.positions.resize(totals.positions);
    mesh.colors.resize(size_if_used(&StoredChunk::colors, totals.positions));
    mesh.normals.resize(totals.normals);
    mesh.uvs.resize(totals.uvs);
    mesh.triangles.resize(totals.triangles);
    // Exporters often write indices to normals or texture coordinates that they then leave out.
    if (totals.normals != 0 &&
        !is_per_vertex(&StoredChunk::normal_indices, &ElementCounts::normals)) {
        mesh.normal_indices.resize(size_if_used(&StoredChunk::normal_indices, totals.triangles));
    }
    if (totals.uvs != 0 && !is_per_vertex(&StoredChunk::uv_indices, &ElementCounts::uvs)) {
        mesh.uv_indices.resize(size_if_used(&StoredChunk::uv_indices, totals.triangles));
    }
    mesh.material_indices.resize(size_if_used(&StoredChunk::material_indices, totals.triangles));
    return mesh;
}

void MeshChunks::copy_vertices(std::size_t index, float color_scale, Mesh& mesh) const {
    const StoredChunk& chunk = chunks_[index];
    const ElementCounts& start = starts_[index];
    const Vec3 origin = mesh.origin;
    std::transform(chunk.positions.begin(), chunk.positions.end(),
                   mesh.positions.data() + start.positions,
                   [origin](const auto& p) { return to_float3(Vec3{p[0], p[1], p[2]} - origin); });
    std::copy(chunk.normals.begin(), chunk.normals.end(), mesh.normals.data() + start.normals);
    std::copy(chunk.uvs.begin(), chunk.uvs.end(), mesh.uvs.data() + start.uvs);
    for (std::size_t i = 0; i < chunk.positions.size() && !mesh.colors.empty(); ++i) {
        Rgba8 color{255, 255, 255, 255};
        for (int c = 0; c < 3 && i < chunk.colors.size() && chunk.colors[i][0] != -1; ++c) {
            color[c] = to_color_byte(chunk.colors[i][c] / color_scale);
        }
        mesh.colors[start.positions + i] = color;
    }
}

bool MeshChunks::copy_triangles(std::size_t index, Mesh& mesh) const {
    const StoredChunk& chunk = chunks_[index];
    const ElementCounts& start = starts_[index];
    const auto resolve = [&](View<Triangle> from, std::size_t ElementCounts::* kind,
                             Buffer<Triangle>& to) {
        if (to.empty()) {
            return true;
        }
        Triangle* const first = to.data() + start.triangles;
        std::fill(first + from.size(), first + chunk.triangles.size(),
                  Triangle{no_index, no_index, no_index});
        return resolve_indices(from, start.*kind, get_total_counts().*kind, first);
    };
    if (!mesh.material_indices.empty()) {
        std::uint32_t* const first = mesh.material_indices.data() + start.triangles;
        std::fill(std::copy(chunk.material_indices.begin(), chunk.material_indices.end(), first),
                  first + chunk.triangles.size(), no_index);
    }
    return resolve(chunk.triangles, &ElementCounts::positions, mesh.triangles) &&
           resolve(chunk.normal_indices, &ElementCounts::normals, mesh.normal_indices) &&
           resolve(chunk.uv_indices, &ElementCounts::uvs, mesh.uv_indices);
}

Mesh MeshChunks::join(const std::function<void(std::size_t)>& report_invalid_index) {
    Mesh mesh = allocate();
    float max_channel = 0;
    std::size_t attribute_count = 0;
    for (const StoredChunk& chunk : chunks_) {
        max_channel = std::max(max_channel, chunk.max_channel);
        attribute_count += chunk.point_attributes.size();
    }
    Buffer<PointAttributes> attributes(attribute_count == mesh.positions.size() ? attribute_count
                                                                                : 0);
    const float color_scale = infer_color_scale(max_channel);
    std::vector<std::vector<PolygonRun>> polygons(chunks_.size());
    for_each_chunk_in_ranges(chunks_.size(), [&](std::size_t i, auto&) {
        copy_vertices(i, color_scale, mesh);
        if (!attributes.empty()) {
            std::ranges::copy(chunks_[i].point_attributes,
                              attributes.data() + starts_[i].positions);
        }
        if (!copy_triangles(i, mesh)) {
            if (report_invalid_index) {
                report_invalid_index(i);
            }
            source_.fail("a face has an index that is out of range");
        }
        polygons[i].assign(chunks_[i].polygons.begin(), chunks_[i].polygons.end());
        chunks_[i] = {};
    });
    for_each_chunk(polygons.size(), [&](std::size_t index, auto&) {
        triangulate_polygons(source_, polygons[index], starts_[index].triangles, mesh);
    });
    store_point_attributes(attributes, mesh);
    return mesh;
}

}  // namespace sunlit
