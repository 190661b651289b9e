// The nearest triangle along each camera ray of a tile.

#include "core/kernel/trace/projected_triangles.hpp"

namespace sunlit::kernel {
namespace {

[[gnu::noinline]] bool intersect_leaves(const HitTarget& target, const TileRays rays,
                                        std::span<const VisibleLeaf> leaves) {
    const InstanceView* const instance = target.instance;
    const bvh::TriangleBvhView bvh = target.mesh.get_bvh(instance);
    ProjectedTriangles batch[ProjectedTriangles::max_batch_size];
    struct Large {
        const ProjectedTriangles* projected;
        unsigned lanes;
        RayRect rect;
    } large[ProjectedTriangles::max_batch_size];
    ProjectedTriangles* next = batch;
    Large* large_end = large;
    for (const VisibleLeaf& visible : leaves) {
        for_each_packet(visible.leaf.count, [&](int start) __attribute__((always_inline)) {
            const unsigned lanes = next->project(
                rays, load_triangles(bvh, instance, visible.leaf, start), visible.leaf, start);
            *large_end = {next++, lanes, visible.rect};
            large_end += lanes != 0 ? 1 : 0;
        });
    }
    bool found = intersect_small_triangles(target, {batch, next});
    for (const auto& [projected, lanes, rect] : std::span(large, large_end)) {
        found |= intersect_large_triangles(target, *projected, lanes, rect);
    }
    return found;
}

/// An affine map preserves a shared origin or direction, so a tile stays a tile in object space.
bool intersect_bvh(const HitTarget& target, const TileRays& rays, WorkCounters* counters) {
    TileRays box_rays = rays;
    Float3 padding{};
    if (const InstanceView* const instance = target.instance) {
        const Vec3 origin = to_vec3(rays.origin) - instance->get_translation();
        box_rays.origin = to_float3(instance->transform_to_object(origin));
        for (Float3* covector : {&box_rays.forward, &box_rays.to_column, &box_rays.to_row}) {
            *covector = to_float3(instance->pull_back(to_vec3(*covector)));
        }
        padding = instance->get_padding(origin);
    }
    bool found = false;
    const auto visit = [&](std::span<const VisibleLeaf> leaves) {
        for (std::size_t i = 0; counters != nullptr && i < leaves.size(); ++i) {
            counters->triangles += leaves[i].leaf.count;
        }
        found |= intersect_leaves(target, rays, leaves);
    };
    traverse_tile(bvh::TriangleBvhView(target.mesh.get_bvh(target.instance)), box_rays,
                  target.depth, counters, visit, target.instance == nullptr ? nullptr : &padding);
    return found;
}

}  // namespace

bool TieResolver::wins_tie(int ray, std::int32_t leaf, std::int32_t slot) {
    if (depth_[ray] == initial_depths_[ray]) {
        return true;
    }
    const std::array pair{leaf, slot, hits_.leaf[ray], hits_.slot[ray]};
    if (pair == cached_pair_) {
        return cached_result_;
    }
    const auto get_rank = [&](const LeafTriangle& triangle) {
        const auto [instance, triangle_leaf, index] = triangle;
        const TriangleVertices vertices =
            load_triangles(mesh_.get_bvh(instance), instance, triangle_leaf, index & -width);
        const Vector view =
            rays_.orthographic ? Vector(rays_.forward) : vertices[0] - Vector(rays_.origin);
        const Float facing = dot(cross(vertices[1] - vertices[0], vertices[2] - vertices[0]), view);
        const TriangleId id = mesh_.identify_triangle(instance, triangle_leaf, index);
        return std::pair((facing[index % width] < 0) != mesh_.geometries[id.instance].is_mirrored,
                         id);
    };
    cached_pair_ = pair;
    cached_result_ = get_rank(TriangleHits::decode(mesh_, leaf, slot)) >
                     get_rank(hits_.get_triangle(mesh_, ray));
    return cached_result_;
}

void TieResolver::remove_depth_scale() const {
    for (int offset = 0; offset < tile_rays; offset += width) {
        const Float stored = Float::load(depth_ + offset);
        select(stored == Float::load(initial_depths_ + offset), stored, stored / depth_scale)
            .store(depth_ + offset);
    }
}

bool find_nearest_triangles(const MeshView& mesh, const TileRays& rays, float* depth,
                            TriangleHits& hits, WorkCounters* counters, const float* min_depths) {
    TieResolver ties(mesh, rays, hits, depth);
    HitTarget target{mesh, nullptr,    depth,
                     hits, min_depths, mesh.materials.resolves_ties ? &ties : nullptr};
    bool found = mesh.flattened.nodes != nullptr && intersect_bvh(target, rays, counters);
    if (mesh.instance_nodes != nullptr) {
        traverse_tile(BoxBvhView{mesh.instance_nodes}, rays, depth, counters,
                      [&](std::span<const VisibleLeaf> leaves) {
                          for (const VisibleLeaf& visible : leaves) {
                              target.instance = mesh.instances + visible.leaf.first;
                              found |= intersect_bvh(target, rays, counters);
                          }
                      });
    }
    if (found && target.ties != nullptr) {
        ties.remove_depth_scale();
    }
    return found;
}

}  // namespace sunlit::kernel
