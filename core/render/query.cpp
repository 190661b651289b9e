#include <algorithm>
#include <format>
#include <sunlit/query.hpp>

#include "core/render/prepared_scene.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// Replaces the geometry index that a kernel wrote with the public numbers.
void resolve_indices(Hit& hit, std::span<const kernel::GeometryRecord> geometries) {
    if (hit.object != no_index) {
        const kernel::GeometryRecord& geometry = geometries[hit.object];
        hit.object = geometry.object_index;
        hit.triangle = std::min<std::uint64_t>(
            geometry.first_id + (geometry.has_triangles ? hit.primitive : 0), no_index - 1);
    }
}

/// Fills whichever of `hits` and `blocked` is not null.
void trace_in_batches(const PreparedScene& scene, std::span<const Ray> rays,
                      std::size_t result_count, Hit* hits, std::uint8_t* blocked) {
    if (rays.size() != result_count) {
        throw Error(std::format("there are {} rays, but the result span has {} entries",
                                rays.size(), result_count));
    }
    const auto& data = PreparedScene::Data::get(scene);
    const kernel::MeshView mesh = data.get_mesh_view(MeshDetail::materials);
    parallel::for_chunks(rays.size(), 4096, [&](std::size_t begin, std::size_t end) {
        const kernel::RayBatch batch{.space = data.space,
                                     .rays = &rays[begin],
                                     .count = static_cast<int>(end - begin),
                                     .hits = hits == nullptr ? nullptr : hits + begin,
                                     .blocked = blocked == nullptr ? nullptr : blocked + begin};
        data.kernel.trace_rays(mesh, batch);
        if (const kernel::Fields* const fields = data.fields.view()) {
            data.kernel.trace_field_rays(*fields, batch);
        }
        for (std::size_t i = begin; hits != nullptr && i < end; ++i) {
            resolve_indices(hits[i], data.geometries);
        }
    });
}

}  // namespace

void intersect(const PreparedScene& scene, std::span<const Ray> rays, std::span<Hit> hits) {
    trace_in_batches(scene, rays, hits.size(), hits.data(), nullptr);
}

void occluded(const PreparedScene& scene, std::span<const Ray> rays,
              std::span<std::uint8_t> blocked) {
    trace_in_batches(scene, rays, blocked.size(), nullptr, blocked.data());
}

}  // namespace sunlit
