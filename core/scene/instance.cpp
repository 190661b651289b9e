#include "core/scene/instance.hpp"

#include <algorithm>
#include <ranges>

namespace sunlit {

const std::shared_ptr<const Mesh>* get_triangle_mesh(const Object& object) {
    const auto* mesh = std::get_if<std::shared_ptr<const Mesh>>(&object.geometry);
    return mesh == nullptr || (*mesh)->triangles.empty() ? nullptr : mesh;
}

std::vector<MeshInstance> make_mesh_instances(const Scene& scene) {
    std::vector<MeshInstance> instances;
    instances.reserve(std::ranges::count_if(scene.objects, get_triangle_mesh));
    for (const auto& [index, object] : std::views::enumerate(scene.objects)) {
        if (const auto* mesh = get_triangle_mesh(object)) {
            instances.push_back({*mesh, object.transform, object.material, std::uint32_t(index)});
        }
    }
    return instances;
}

}  // namespace sunlit
