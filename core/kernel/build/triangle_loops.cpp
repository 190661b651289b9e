// Gathering triangles' vertices from a mesh, to bound them and to encode their leaves.
#include <new>
#include <span>

#include "core/kernel/build/build_loops.hpp"
#include "core/kernel/tile.hpp"
#include "core/kernel/trace/triangle_packet.hpp"

namespace sunlit::kernel {
namespace {

/// In triangles.
constexpr int prefetch_distance = 96;

/// A position may straddle two cache lines. Prefetching the start of some vertices and the end of
/// others covers nearly all of those, because triangles share vertices.
SUNLIT_INLINE void prefetch_vertices(const bvh::TransformedMeshView& mesh,
                                     std::span<const Triangle> triangles) {
    for (const Triangle& triangle : triangles) {
        __builtin_prefetch(mesh.positions + triangle[0]);
        __builtin_prefetch(mesh.positions + triangle[1]);
        __builtin_prefetch(mesh.positions + triangle[2] + 1);
    }
}

/// A ring buffer of the triangles that `indices` select, fetched well ahead of their use. The last
/// is repeated, so loops may overshoot.
class TriangleQueue {
public:
    SUNLIT_INLINE TriangleQueue(const bvh::TransformedMeshView& mesh, const std::uint32_t* indices,
                                int count)
        : triangles_(mesh.triangles), indices_(indices), count_(count) {
        for (int offset = -3 * prefetch_distance; offset < 0; offset += width) {
            advance(offset);
            if (offset >= -prefetch_distance) {
                prefetch_vertices(mesh, {get_triangles(offset + prefetch_distance), width});
            }
        }
    }

    /// Call it for each packet in order. It enqueues the packet that follows `offset +
    /// prefetch_distance`.
    SUNLIT_INLINE void advance(int offset) {
        if (const int far = offset + 3 * prefetch_distance; far + width <= count_) {
            for (const std::uint32_t index : std::span(indices_ + far, width)) {
                __builtin_prefetch(triangles_ + index);
                __builtin_prefetch(&triangles_[index][2]);
            }
        }
        const int near = offset + prefetch_distance + width;
        if (near < 0) {
            return;
        }
        Triangle* const destination = ring_ + near % ring_size;
        if (near + width <= count_) {
            for (int i = 0; i < width; ++i) {
                destination[i] = triangles_[indices_[near + i]];
            }
        } else {
            for (int i = 0; i < width; ++i) {
                destination[i] = triangles_[indices_[std::min(near + i, count_ - 1)]];
            }
        }
    }

    [[nodiscard]] const Triangle* get_triangles(int offset) const {
        return ring_ + offset % ring_size;
    }

private:
    /// Large enough for a full batch and the look-ahead beyond it.
    static constexpr unsigned ring_size = 2 * bvh::batch_size;
    static_assert(bvh::batch_size + prefetch_distance + 2 * width <= ring_size);

    Triangle ring_[ring_size];
    const Triangle* triangles_;
    const std::uint32_t* indices_;
    int count_;
};

/// A packet of triangles in working space.
struct MeshTriangles {
    Vector vertices[3];

    SUNLIT_INLINE MeshTriangles(const bvh::TransformedMeshView& mesh, const Triangle* triangles) {
#pragma GCC unroll 3
        for (int k = 0; k < 3; ++k) {
            const Vector stored = gather_xyz([&](int lane) __attribute__((always_inline)) {
                return mesh.positions[triangles[lane][k]].data();
            });
            vertices[k] = (stored - Vector(mesh.shift) - Vector(mesh.remainder)) * mesh.scale;
        }
    }

    [[nodiscard]] SUNLIT_INLINE Vector get_lower() const {
        return min(min(vertices[0], vertices[1]), vertices[2]);
    }
    [[nodiscard]] SUNLIT_INLINE Vector get_upper() const {
        return max(max(vertices[0], vertices[1]), vertices[2]);
    }

    [[nodiscard]] SUNLIT_INLINE Mask are_finite() const {
        const Vector sum = abs(vertices[0]) + abs(vertices[1]) + abs(vertices[2]);
        return sum.x + sum.y + sum.z < bvh::empty_bound;
    }
};

/// Gathered triangles that are not yet stored in their leaves. A leaf may begin among the last
/// `max_leaf_size` triangles of the previous block, which come first.
struct alignas(64) TriangleBlock {
    static constexpr int size = 256;
    static constexpr int capacity = bvh::max_leaf_size + size + width;
    float rows[3][3][capacity];
    /// For indexed leaves. A degenerate triangle has `no_index`.
    Triangle vertex_indices[capacity];

    SUNLIT_INLINE void carry_over() {
        for (auto& vertex : rows) {
            for (float* row : vertex) {
                std::memcpy(row, row + size, bvh::max_leaf_size * sizeof(float));
            }
        }
        std::memcpy(vertex_indices, vertex_indices + size, bvh::max_leaf_size * sizeof(Triangle));
    }
};

/// Returns the box of the `count` triangles from `first` on. Unless `output` is null, stores them
/// there as an expanded leaf.
SUNLIT_INLINE bvh::Aabb bound_leaf(const TriangleBlock& block, int first, int count,
                                   float* output) {
    Vector lower(Float3{bvh::empty_bound, bvh::empty_bound, bvh::empty_bound});
    Vector upper = lower * -1;
    for_each_packet(count, [&](int start) __attribute__((always_inline)) {
        Vector vertices[3];
        for (int k = 0; k < 3; ++k) {
            vertices[k] = Vector::load(block.rows[k], first + start);
        }
        for (int k = 0; output != nullptr && k < 3; ++k) {
            float* const x = output + 3 * k * count + start;
            store_first(x, vertices[k].x, count - start);
            store_first(x + count, vertices[k].y, count - start);
            store_first(x + 2 * count, vertices[k].z, count - start);
        }
        const Vector low = min(min(vertices[0], vertices[1]), vertices[2]);
        const Vector high = max(max(vertices[0], vertices[1]), vertices[2]);
        const Mask valid =
            Mask::from_bits(first_lanes(count - start)) & ((low.x < high.x) | (low.y < high.y));
        lower = select(valid, min(lower, low), lower);
        upper = select(valid, max(upper, high), upper);
    });
    return {reduce_min_xyz(lower), -reduce_min_xyz(upper * -1)};
}

/// Encodes indexed leaves. Shared vertices are found with a direct-mapped hash table; a collision
/// only stores a vertex twice.
class IndexedLeafEncoder {
public:
    /// Returns the number of floats written, a multiple of `IndexedLeaf::alignment`.
    SUNLIT_INLINE int encode(const bvh::TransformedMeshView& mesh, const Triangle* triangles,
                             bvh::NodeRef leaf, float* output) {
        auto& encoded = *new (output) bvh::IndexedLeaf;
        encoded.first_index = leaf.first;
        std::memset(encoded.vertex_offsets, 0, sizeof encoded.vertex_offsets);
        std::uint32_t distinct[3 * bvh::max_leaf_size + 1];
        std::uint64_t count = 0;
        // An entry is a vertex index, above the leaf's serial number, above the local index.
        serial_ += 256;
        const std::uint64_t serial = serial_;
        for (std::uint32_t i = 0; i < leaf.count; ++i) {
#pragma GCC unroll 3
            for (int k = 0; k < 3; ++k) {
                const std::uint32_t index = triangles[i][k];
                std::uint64_t& entry = table_[index * 0x9e3779b1U >> (32 - table_bits)];
                const std::uint64_t tag = std::uint64_t{index} << 32 | serial;
                // Below `count` only if the tags match; `min` avoids an unpredictable branch.
                const std::uint64_t local = std::min(entry ^ tag, count);
                entry = tag | local;
                distinct[count] = index;
                count += local == count ? 1 : 0;
                encoded.vertex_offsets[k][i] = 3 * local;
            }
        }
        const Quad shift{mesh.shift[0], mesh.shift[1], mesh.shift[2]};
        const Quad remainder{mesh.remainder[0], mesh.remainder[1], mesh.remainder[2]};
        for (std::size_t i = 0; i < count; ++i) {
            Quad position{};
            if (distinct[i] != no_index) [[likely]] {
                position = (load_quad(mesh.positions[distinct[i]].data()) - shift - remainder) *
                           mesh.scale;
            }
            store_quad(encoded.vertices + 3 * i, position);
        }
        return bvh::IndexedLeaf::get_float_count(count);
    }

private:
    static constexpr int table_bits = 9;
    std::uint64_t table_[1 << table_bits]{};
    std::uint64_t serial_ = 0;
};

template <bvh::LeafFormat Format>
bvh::StoredTriangles store_leaves(const bvh::TransformedMeshView mesh, const bvh::LeafBatch& batch,
                                  float* output) {
    constexpr bool is_indexed = Format == bvh::LeafFormat::indexed;
    const std::size_t first = batch.range.begin;
    const int total = batch.range.size();
    TriangleQueue queue(mesh, batch.primitive_indices + first, total);
    bvh::StoredTriangles stored;
    TriangleBlock block;
    IndexedLeafEncoder encoder;
    std::size_t leaf_index = 0;
    // Gathering is done in full packets; leaf by leaf, a third of the lanes would be idle.
    for (int begin = 0; begin < total; begin += TriangleBlock::size) {
        const int end = std::min(begin + TriangleBlock::size, total);
        for (int offset = begin; offset < end; offset += width) {
            for (int line = 0; !is_indexed && line < 9 * width; line += 16) {
                __builtin_prefetch(output + 9 * (first + offset) + line);
            }
            queue.advance(offset);
            prefetch_vertices(mesh, {queue.get_triangles(offset + prefetch_distance), width});
            const MeshTriangles packet(mesh, queue.get_triangles(offset));
            const Vector normal = abs(cross(packet.vertices[1] - packet.vertices[0],
                                            packet.vertices[2] - packet.vertices[0]));
            const Mask valid = packet.are_finite() & (normal.x + normal.y + normal.z > 0);
            const unsigned degenerate = bits(~valid) & first_lanes(total - offset);
            stored.degenerate_count += std::popcount(degenerate);
            const int position = bvh::max_leaf_size + offset - begin;
            for (int k = 0; k < 3; ++k) {
                select(valid, packet.vertices[k], Float3{}).store(block.rows[k], position);
            }
            if constexpr (is_indexed) {
                std::copy_n(queue.get_triangles(offset), width, block.vertex_indices + position);
                for (const int lane : SetBits(degenerate)) {
                    block.vertex_indices[position + lane].fill(no_index);
                }
            }
        }
        for (; leaf_index < batch.leaves.size(); ++leaf_index) {
            const bvh::NodeRef leaf = batch.leaves[leaf_index];
            if (leaf.first + leaf.count > first + end) {
                break;
            }
            const int position = bvh::max_leaf_size + leaf.first - first - begin;
            batch.boxes[leaf_index] =
                bound_leaf(block, position, leaf.count,
                           is_indexed ? nullptr : output + std::size_t{9} * leaf.first);
            if constexpr (is_indexed) {
                batch.leaves[leaf_index].first = stored.float_count / bvh::IndexedLeaf::alignment;
                stored.float_count += encoder.encode(mesh, block.vertex_indices + position, leaf,
                                                     output + stored.float_count);
            }
        }
        block.carry_over();
    }
    return stored;
}

}  // namespace

void compute_range_bounds(const bvh::TransformedMeshView& source, const Triangle* triangles,
                          int count, bvh::PrimitiveBoundsBatch& bounds) {
    const bvh::TransformedMeshView mesh = source;
    for (int offset = 0; offset < count; offset += width) {
        for (int ahead = 0; ahead < width; ahead += 4) {
            __builtin_prefetch(triangles + offset + ahead + bvh::batch_size);
        }
        prefetch_vertices(mesh, {triangles + offset + prefetch_distance, width});
        const MeshTriangles packet(mesh, triangles + offset);
        const Mask finite = packet.are_finite();
        const Vector lower = select(finite, packet.get_lower(), Float3{});
        const Vector upper = select(finite, packet.get_upper(), Float3{});
        ((lower + upper) * 0.5f).store(bounds.center, offset);
        ((upper - lower) * 0.5f).store(bounds.half_size, offset);
    }
}

void compute_triangle_bounds(const bvh::TransformedMeshView& mesh, const std::uint32_t* indices,
                             int count, bvh::PrimitiveBoundsBatch& bounds) {
    TriangleQueue triangles(mesh, indices, count);
    for (int offset = 0; offset < count; offset += width) {
        triangles.advance(offset);
    }
    compute_range_bounds(mesh, triangles.get_triangles(0), count, bounds);
}

bvh::StoredTriangles store_triangles(const bvh::TransformedMeshView& source,
                                     const bvh::LeafBatch& batch, bvh::LeafFormat format,
                                     float* output) {
    using enum bvh::LeafFormat;
    return format == indexed ? store_leaves<indexed>(source, batch, output)
                             : store_leaves<expanded>(source, batch, output);
}

}  // namespace sunlit::kernel
