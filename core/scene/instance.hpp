// The objects of a scene that have triangles.
#pragma once

#include <sunlit/scene.hpp>

namespace sunlit {

struct MeshInstance {
    std::shared_ptr<const Mesh> mesh;
    Transform transform;
    std::optional<Material> material;
    /// The index in `Scene::objects`.
    std::uint32_t object_index = 0;
};

/// Returns null if the object is a field or a point cloud.
const std::shared_ptr<const Mesh>* get_triangle_mesh(const Object& object);

/// One for each object that has triangles, in order.
std::vector<MeshInstance> make_mesh_instances(const Scene& scene);

}  // namespace sunlit
