#include "core/kernel/trace/hit_triangles.hpp"

#include "core/kernel/shade/hit_filter.hpp"

namespace sunlit::kernel {
namespace {

template <class GetTriangle>
SUNLIT_INLINE TriangleIds identify_lanes(const MeshView& mesh, unsigned lanes,
                                         const GetTriangle& get_triangle) {
    std::int32_t instances[width]{};
    std::int32_t triangles[width]{};
    for (const int lane : SetBits(lanes)) {
        const auto [instance, leaf, index] = get_triangle(lane);
        const TriangleId id = mesh.identify_triangle(instance, leaf, index);
        instances[lane] = id.instance;
        triangles[lane] = id.triangle;
    }
    return {Int::load(instances), Int::load(triangles)};
}

}  // namespace

TriangleIds identify_hits(const MeshView& mesh, const TriangleHits& hits, int offset,
                          unsigned lanes) {
    return identify_lanes(mesh, lanes,
                          [&](int lane) { return hits.get_triangle(mesh, offset + lane); });
}

unsigned filter_leaf_hits(const MeshView& mesh, const InstanceView* instance, bvh::NodeRef leaf,
                          Int indices, const EdgeTest& edges, unsigned lanes) {
    if (lanes == 0) {
        return 0;
    }
    const TriangleIds ids = identify_lanes(
        mesh, lanes, [&](int lane) { return LeafTriangle{instance, leaf, indices[lane]}; });
    return filter_hits(mesh.materials, lanes, ids.instance, ids.triangle,
                       edges.weight[1] / edges.get_total(), edges.weight[2] / edges.get_total());
}

}  // namespace sunlit::kernel
