// glTF 2.0, as JSON or GLB: an object for each instance of each primitive.
#include <format>

#include "core/io/mesh/gltf/nodes.hpp"
#include "core/io/mesh/gltf/primitive.hpp"
#include "core/io/mesh/parallel_read.hpp"
#include "core/io/mesh/readers.hpp"

namespace sunlit {
namespace gltf {
namespace {

struct Instance {
    Transform to_world;
    std::shared_ptr<const Part> part;
};

/// A glTF mesh in one pose, and its instances.
struct PosedMesh {
    std::size_t mesh = 0;
    Pose pose;
    std::vector<Instance> instances;
    /// One for each primitive.
    std::vector<std::shared_ptr<const Mesh>> geometry;
};

std::vector<double> get_morph_weights(const Json& node, const Json& mesh) {
    std::vector<double> weights;
    for (const Json& weight :
         (node["weights"].size() != 0 ? node : mesh)["weights"].get_children()) {
        weights.push_back(weight.get_number(0));
    }
    return weights;
}

std::vector<PosedMesh> find_posed_meshes(Document& document,
                                         std::span<const SceneNode> scene_nodes) {
    const Json& nodes = document.get_root()["nodes"];
    std::vector<Transform> to_world(document.get_root()["skins"].size() != 0 ? nodes.size() : 0);
    for (std::size_t i = 0; i < scene_nodes.size() && !to_world.empty(); ++i) {
        to_world[scene_nodes[i].index] = scene_nodes[i].to_world;
    }
    std::vector<PosedMesh> posed_meshes;
    std::map<std::tuple<std::size_t, std::optional<std::size_t>, std::vector<double>>, std::size_t>
        indices;
    std::size_t instance_count = 0;
    for (const SceneNode& scene_node : scene_nodes) {
        const Json& node = nodes[scene_node.index];
        const std::optional<std::size_t> mesh_index = node["mesh"].find_integer();
        if (!mesh_index || !scene_node.is_visible) {
            continue;
        }
        const Json& mesh = document.get_item("meshes", *mesh_index, "mesh");
        const std::optional<std::size_t> skin = node["skin"].find_integer();
        const std::vector<double> weights = get_morph_weights(node, mesh);
        const auto [entry, is_new] =
            indices.try_emplace({*mesh_index, skin, weights}, posed_meshes.size());
        if (is_new) {
            posed_meshes.push_back(
                {*mesh_index,
                 {weights, skin ? compute_joint_transforms(document, *skin, to_world)
                                : std::vector<Transform>()}});
        }
        PosedMesh& posed = posed_meshes[entry->second];
        const std::vector<Transform> gpu_instances = read_gpu_instances(document, node);
        instance_count +=
            std::max(gpu_instances.size(), 1UZ) * std::max(mesh["primitives"].size(), 1UZ);
        check_instance_count(document.get_source(), instance_count);
        // The joints alone position a skinned mesh.
        const Transform transform = posed.pose.joints.empty() ? scene_node.to_world : Transform{};
        const PartNode& parent = scene_node.part_node;
        if (gpu_instances.empty()) {
            posed.instances.push_back({transform, parent.part});
        }
        for (std::size_t i = 0; i < gpu_instances.size(); ++i) {
            posed.instances.push_back(
                {transform * gpu_instances[i],
                 parent.make_child(std::format("{}#{}", parent.part->name, i)).part});
        }
    }
    // A library of meshes has no nodes.
    const Json& meshes = document.get_root()["meshes"];
    for (std::size_t mesh = 0; nodes.size() == 0 && mesh < meshes.size(); ++mesh) {
        const PartNode node = PartNode().make_child(std::string(meshes[mesh]["name"].get_string()));
        posed_meshes.push_back(
            {mesh, {get_morph_weights({}, meshes[mesh])}, {{.part = node.part}}});
    }
    return posed_meshes;
}

/// Fills `geometry`, and returns whether any primitive consists of lines.
bool read_primitives(Document& document, std::vector<PosedMesh>& posed_meshes) {
    const auto get_primitives = [&](const PosedMesh& posed) -> const Json& {
        return document.get_root()["meshes"][posed.mesh]["primitives"];
    };
    std::vector<std::pair<PosedMesh*, std::size_t>> jobs;
    std::set<std::size_t> material_indices;
    bool has_lines = false;
    for (PosedMesh& posed : posed_meshes) {
        for (const Json& primitive : get_primitives(posed).get_children()) {
            jobs.emplace_back(&posed, posed.geometry.size());
            posed.geometry.emplace_back();
            has_lines |= is_line_primitive(primitive);
            if (const std::optional<std::size_t> material = primitive["material"].find_integer()) {
                material_indices.insert(*material);
            }
        }
    }
    const std::map<std::size_t, PrimitiveMaterial> materials =
        read_materials(document, material_indices);
    for_each_chunk(jobs.size(), [&](std::size_t job, auto&) {
        const auto [posed, index] = jobs[job];
        const Json& primitive = get_primitives(*posed)[index];
        const std::optional<std::size_t> material = primitive["material"].find_integer();
        posed->geometry[index] = std::make_shared<const Mesh>(
            read_primitive(document, primitive, material ? &materials.at(*material) : nullptr,
                           posed->pose, std::format("mesh {}, primitive {}", posed->mesh, index)));
    });
    return has_lines;
}

}  // namespace
}  // namespace gltf

Scene read_gltf(const InputFile& source, const ReadOptions& options) try {
    Scene scene{.up_hint = Up::y};
    // The document is released before the objects are allocated, to lower the peak memory.
    auto document = std::make_unique<gltf::Document>(source, options.warn);
    std::vector<gltf::SceneNode> nodes = gltf::traverse_scene(*document);
    scene.cameras = gltf::read_cameras(*document, nodes);
    std::vector<gltf::PosedMesh> posed_meshes =
        gltf::find_posed_meshes(*document, std::exchange(nodes, {}));
    const bool has_lines = gltf::read_primitives(*document, posed_meshes);
    scene.sources = document->get_resources().get_files();
    document.reset();

    std::size_t object_count = 0;
    for (gltf::PosedMesh& posed : posed_meshes) {
        std::erase_if(posed.geometry, [](const auto& mesh) { return mesh->positions.empty(); });
        object_count += posed.geometry.size() * posed.instances.size();
    }
    scene.objects.reserve(object_count);
    for (const gltf::PosedMesh& posed : posed_meshes) {
        for (const gltf::Instance& instance : posed.instances) {
            for (const std::shared_ptr<const Mesh>& mesh : posed.geometry) {
                add_instance(mesh, instance.to_world, instance.part, scene);
            }
        }
    }
    check_assembled_scene(source, scene, has_lines, options.warn);
    return scene;
} catch (const gltf::JsonError& error) {
    source.fail(error.cause);
}

std::vector<std::filesystem::path> list_gltf_dependencies(const InputFile& source) try {
    const gltf::Container container(source, ReadOptions().warn);
    ExternalResources resources(source);
    for (const std::string_view section : {"buffers", "images"}) {
        for (const gltf::Json& entry : container.root[section].get_children()) {
            if (const std::string_view uri = entry["uri"].get_string();
                !uri.empty() && !uri.starts_with("data:")) {
                resources.find_image({gltf::uri_to_path(uri)});
            }
        }
    }
    return resources.get_files();
} catch (const gltf::JsonError& error) {
    source.fail(error.cause);
}

}  // namespace sunlit
