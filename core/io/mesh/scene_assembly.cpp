#include "core/io/mesh/scene_assembly.hpp"

#include <format>
#include <unordered_set>

#include "core/io/mesh/vertices.hpp"

namespace sunlit {

void check_instance_count(const InputFile& source, std::size_t count) {
    if (count > max_instance_count) {
        source.fail(std::format("the instance count is above the limit of {}", max_instance_count));
    }
}

PartNode PartNode::make_child(std::string name) const {
    constexpr int max_part_depth = 256;
    const bool is_at_limit = depth == max_part_depth;
    return {std::make_shared<const Part>(Part{std::move(name), is_at_limit ? part->parent : part}),
            is_at_limit ? depth : depth + 1};
}

void add_instance(std::shared_ptr<const Mesh> mesh, const Transform& transform,
                  std::shared_ptr<const Part> part, Scene& scene) {
    if (!is_finite(transform.point({1, 1, 1}))) {
        throw Error(mesh->name + ": its node's transform is not finite");
    }
    if (transform.x != Vec3{} || transform.y != Vec3{} || transform.z != Vec3{}) {
        scene.objects.push_back(
            {.geometry = std::move(mesh), .transform = transform, .part = std::move(part)});
    }
}

void check_assembled_scene(const InputFile& source, const Scene& scene, bool has_lines,
                           const WarningHandler& warn) {
    if (scene.objects.empty()) {
        if (has_lines) {
            reject_line_model(source);
        }
        source.fail("the scene is empty: it has no visible triangles or points");
    }
    std::unordered_set<const Mesh*> counted;
    std::size_t vertex_count = 0;
    std::size_t invalid_count = 0;
    for (const Object& object : scene.objects) {
        const Mesh& mesh = *std::get<std::shared_ptr<const Mesh>>(object.geometry);
        if (counted.insert(&mesh).second) {
            vertex_count += mesh.positions.size();
            invalid_count += count_invalid_vertices(mesh);
        }
    }
    report_invalid_vertices(source, invalid_count, vertex_count, warn);
}

void reject_line_model(const InputFile& source) {
    source.fail("the model has only lines, which are not drawn; export surfaces or points");
}

}  // namespace sunlit
