// From the hits of a packet of camera rays to their triangles' vertices, normals and indices.
// `offset` is the packet's first ray, and `lanes`, which must not be 0, are those that have a hit.
#pragma once

#include "core/abi/packed_normal.hpp"
#include "core/kernel/trace/mesh_rays.hpp"

namespace sunlit::kernel {

/// TriangleIds; 0 in the other lanes.
struct TriangleIds {
    Int instance;
    Int triangle;
};

TriangleIds identify_hits(const MeshView& mesh, const TriangleHits& hits, int offset,
                          unsigned lanes);

/// Tells whether two packets hit the same triangles.
struct HitKeys {
    Int leaf = 0;
    Int slot = -1;

    HitKeys() = default;
    /// Lanes outside `valid` match no hit.
    SUNLIT_INLINE HitKeys(const TriangleHits& hits, int offset, Mask valid)
        : leaf(Int::load(hits.leaf + offset)),
          slot(select(valid, Int::load(hits.slot + offset), Int(-1))) {}

    [[nodiscard]] SUNLIT_INLINE Mask match(const TriangleHits& hits, int offset) const {
        return (leaf == Int::load(hits.leaf + offset)) & (slot == Int::load(hits.slot + offset));
    }
};

SUNLIT_INLINE Vector unpack_normals(Int packed) {
    return Vector{to_float(unpack_normal(packed, 0)), to_float(unpack_normal(packed, 1)),
                  to_float(unpack_normal(packed, 2))} *
           (1 / packed_normal_scale);
}

SUNLIT_INLINE Int pack_normals(const Vector& normal) {
    const auto quantize = [](Float v) { return to_int(fma(v, packed_normal_scale, 512.5f)); };
    return pack_normal(quantize(normal.x), quantize(normal.y), quantize(normal.z));
}

/// The packed vertex normals of a leaf, which are computed on first use.
class LeafNormals {
public:
    SUNLIT_INLINE LeafNormals(const MeshView& mesh, const InstanceView* instance, bvh::NodeRef leaf)
        : instance_(instance), stride_(leaf.count) {
        const NormalsView& normals = mesh.normals[instance == nullptr ? 0 : instance->bvh_index];
        const std::size_t first = mesh.get_bvh(instance).get_first_index(leaf);
        rows_ = normals.rows + 3 * first;
        if (normals.states[first].load(std::memory_order_acquire) != LeafState::ready)
            [[unlikely]] {
            normals.compute_rows(*normals.cache, leaf, computed_);
            rows_ = computed_;
        }
    }
    LeafNormals(const LeafNormals&) = delete;

    /// In world space, for vertex `k` of the triangles from `start` on.
    [[nodiscard]] SUNLIT_INLINE Int load(int k, int start) const {
        const Int packed = Int::load(rows_ + k * stride_ + start);
        if (instance_ == nullptr) {
            return packed;
        }
        const Vector normal = unpack_normals(packed);
        const auto& rows = instance_->to_object;
        return pack_normals(
            normalize(fma(Vector(rows[0]), normal.x,
                          fma(Vector(rows[1]), normal.y, Vector(rows[2]) * normal.z))));
    }

private:
    const InstanceView* instance_;
    const std::int32_t* rows_;
    int stride_;
    std::int32_t computed_[3 * bvh::max_leaf_size + width];
};

/// The triangle that each ray hit, in working space.
template <bool WithNormals>
struct HitTriangles {
    TriangleVertices vertex{Float3{}, Float3{}, Float3{}};
    Int packed_normal[3]{0, 0, 0};

    SUNLIT_INLINE HitTriangles(const MeshView& mesh, const TriangleHits& hits, int offset,
                               unsigned lanes) {
        const bool gathers =
            mesh.instance_nodes == nullptr && mesh.flattened.format == bvh::LeafFormat::indexed;
        if (gathers) {
            vertex = gather_indexed_triangles(mesh.flattened, lanes, [&](int lane) {
                return hits.get_triangle(mesh, offset + lane);
            });
            if constexpr (!WithNormals) {
                return;
            }
        }
        // A packet's rays hit few leaves, so each is loaded once and permuted.
        const Int leaves = Int::load(hits.leaf + offset);
        const Int index = Int::load(hits.slot + offset) & (width - 1);
        const Int groups = Int::load(hits.slot + offset) & -width;
        while (lanes != 0) {
            const int ray = offset + std::countr_zero(lanes);
            const auto [instance, leaf, triangle] = hits.get_triangle(mesh, ray);
            const int start = triangle & -width;
            const Mask same = (leaves == hits.leaf[ray]) & (groups == (hits.slot[ray] & -width));
            lanes &= ~bits(same);
            if (!gathers) {
                const TriangleVertices loaded =
                    load_triangles(mesh.get_bvh(instance), instance, leaf, start);
                for (int k = 0; k < 3; ++k) {
                    vertex[k] = select(same,
                                       {permute(loaded[k].x, index), permute(loaded[k].y, index),
                                        permute(loaded[k].z, index)},
                                       vertex[k]);
                }
            }
            if constexpr (WithNormals) {
                const LeafNormals normals(mesh, instance, leaf);
                for (int k = 0; k < 3; ++k) {
                    packed_normal[k] =
                        select(same, permute(normals.load(k, start), index), packed_normal[k]);
                }
            }
        }
    }

    /// The unit normal at vertex `k`. It may point to either side of the triangle.
    [[nodiscard]] SUNLIT_INLINE Vector get_normal(int k) const {
        return unpack_normals(packed_normal[k]);
    }
};

}  // namespace sunlit::kernel
