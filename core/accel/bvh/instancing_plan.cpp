#include "core/accel/bvh/instancing_plan.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <string_view>
#include <sunlit/error.hpp>
#include <unordered_map>
#include <unordered_set>

#include "core/abi/mesh_view.hpp"
#include "core/accel/bvh/triangle_bvh.hpp"
#include "core/base/bounds.hpp"
#include "parallel/pool.hpp"

namespace sunlit::bvh {
namespace {

/// Above this, the box padding of an instance would defeat culling.
constexpr double max_condition_number = 100;
/// Of an instance's shortest axis to the scene. Below this, object-space rays could overflow.
constexpr double min_relative_size = 1e-12;

/// A mesh of one leaf takes no more memory as a copy than as an instance, so it counts less.
constexpr int single_leaf_discount = 32;

Vec3 get_abs(Vec3 v) { return {std::abs(v.x), std::abs(v.y), std::abs(v.z)}; }

bool preserves_area(const Transform& t) {
    return cross(t.x, t.y) != Vec3{} || cross(t.y, t.z) != Vec3{} || cross(t.z, t.x) != Vec3{};
}

std::vector<MeshUsage> group_by_mesh(std::span<const MeshInstance> instances) {
    std::vector<MeshUsage> meshes;
    std::unordered_map<const Mesh*, std::size_t> indices;
    for (std::uint32_t index = 0; index < instances.size(); ++index) {
        const Mesh* const mesh = instances[index].mesh.get();
        const auto [entry, is_new] = indices.try_emplace(mesh, meshes.size());
        if (is_new) {
            meshes.push_back({mesh});
        }
        meshes[entry->second].instanced.push_back(index);
    }
    parallel::for_each(meshes.size(), [&](std::size_t index) {
        MeshUsage& usage = meshes[index];
        usage.bounds = estimate_triangle_bounds(*usage.mesh);
        usage.is_exclusive = std::size_t(instances[usage.instanced[0]].mesh.use_count()) ==
                             2 * usage.instanced.size();
        const auto has_cutoff = [](const Material& material) { return material.alpha_cutoff > 0; };
        usage.has_cutouts = std::ranges::any_of(usage.mesh->materials, has_cutoff) ||
                            std::ranges::any_of(usage.instanced, [&](std::uint32_t i) {
                                return instances[i].material && has_cutoff(*instances[i].material);
                            });
        std::erase_if(usage.instanced, [&](std::uint32_t i) {
            return usage.bounds.empty() || !preserves_area(instances[i].transform);
        });
    });
    return meshes;
}

/// Of instances that have the same transform and the mesh's materials, keeps the last.
void drop_duplicate_instances(std::span<const MeshInstance> instances, MeshUsage& usage) {
    std::unordered_set<std::string_view> transforms(usage.instanced.size());
    for (std::uint32_t& index : std::views::reverse(usage.instanced)) {
        const MeshInstance& instance = instances[index];
        if (!instance.material &&
            !transforms
                 .emplace(reinterpret_cast<const char*>(&instance.transform), sizeof(Transform))
                 .second) {
            index = no_index;
        }
    }
    usage.duplicate_count = std::erase(usage.instanced, no_index);
}

bool can_instance(const Transform& t, const Bounds& mesh_bounds, const Bounds& scene_bounds) {
    const double min_scale = std::min({length(t.x), length(t.y), length(t.z)});
    return t.determinant() != 0 && compute_condition_number(t) <= max_condition_number &&
           min_scale * length(mesh_bounds.size()) >=
               min_relative_size * length(scene_bounds.size());
}

}  // namespace

std::array<Vec3, 3> compute_inverse_rows(const Transform& transform) {
    const auto& [x, y, z, translation] = transform;
    const double determinant = transform.determinant();
    return {cross(y, z) / determinant, cross(z, x) / determinant, cross(x, y) / determinant};
}

double compute_condition_number(const Transform& transform) {
    const auto [x, y, z] = compute_inverse_rows(transform);
    const Vec3 ones{1, 1, 1};
    const Vec3 sums = get_abs(transform.x) * dot(get_abs(x), ones) +
                      get_abs(transform.y) * dot(get_abs(y), ones) +
                      get_abs(transform.z) * dot(get_abs(z), ones);
    return std::max({sums.x, sums.y, sums.z});
}

InstancingPlan plan_instancing(std::span<const MeshInstance> instances,
                               std::uint64_t flattening_budget) {
    if (instances.size() > kernel::max_instance_count) {
        throw Error(std::format("the scene has {} mesh objects; the limit is {}", instances.size(),
                                kernel::max_instance_count));
    }
    InstancingPlan plan{group_by_mesh(instances)};
    std::vector<MeshUsage*> by_size;
    for (MeshUsage& usage : plan.meshes) {
        by_size.push_back(&usage);
        for (const std::uint32_t index : usage.instanced) {
            plan.bounds.grow(transform_bounds(usage.bounds, instances[index].transform));
        }
    }
    std::ranges::stable_sort(by_size, {},
                             [](const MeshUsage* usage) { return usage->mesh->triangles.size(); });

    // Of triangles or vertices, whichever each mesh has more of.
    std::uint64_t flattened_count = 0;
    for (MeshUsage* usage : by_size) {
        const std::uint64_t size =
            std::max(usage->mesh->triangles.size(), usage->mesh->positions.size());
        const std::uint64_t use_count = usage->instanced.size();
        const std::uint64_t triangle_count = usage->mesh->triangles.size();
        // A copy includes unused vertices too.
        const std::uint64_t copied_count = std::max(triangle_count, size / 3) * use_count;
        const std::uint64_t cost =
            use_count == 1
                ? 0
                : parallel::chunk_count(copied_count,
                                        triangle_count <= max_leaf_size ? single_leaf_discount : 1);
        if (cost <= flattening_budget && flattened_count + size * use_count <= max_primitives) {
            flattening_budget -= cost;
            usage->flattened.swap(usage->instanced);
        } else {
            const auto is_instanceable = [&](std::uint32_t index) {
                return can_instance(instances[index].transform, usage->bounds, plan.bounds);
            };
            const auto singular = std::ranges::stable_partition(usage->instanced, is_instanceable);
            usage->flattened.assign(singular.begin(), singular.end());
            usage->instanced.erase(singular.begin(), singular.end());
            drop_duplicate_instances(instances, *usage);
        }
        flattened_count += size * usage->flattened.size();
        if (flattened_count > max_primitives) {
            throw Error(std::format(
                "object {} has a singular or strongly sheared transform, so its mesh must be "
                "copied, and the copies exceed the limit of {} triangles or vertices",
                instances[usage->flattened.back()].object_index + 1, max_primitives));
        }
    }
    return plan;
}

}  // namespace sunlit::bvh
