#include "core/io/importer/importer.hpp"

#include <format>

#include "core/base/text.hpp"
#include "core/io/file/decompress.hpp"
#include "core/io/file/runtime_files.hpp"
#include "core/io/importer/helper_process.hpp"
#include "core/io/mesh/mesh_materials.hpp"
#include "core/io/mesh/scene_assembly.hpp"
#include "core/io/mesh/vertices.hpp"
#include "core/scene/validate_scene.hpp"

namespace sunlit {
namespace {

ImportedModel import_model(const InputFile& source) {
    std::filesystem::path helper;
    try {
        helper = find_runtime_file("sunlit-import");
    } catch (const Error& error) {
        source.fail(error.what());
    }
    // Over ten times what the slowest importer needs.
    const std::chrono::seconds cpu_timeout(5 + source.size() / 100'000);
    ImportedModel model = run_import_helper(
        helper, get_extension(get_decompressed_name(source.path())).substr(1), source, cpu_timeout);
    for (MaterialDescription& description : model.materials) {
        for (auto& [slot, reference] : description.textures) {
            if (const auto found = model.embedded_images.find(reference.image.name);
                found != model.embedded_images.end()) {
                reference.image.bytes = found->second;
            }
        }
    }
    return model;
}

/// A damaged file can make the libraries return any index.
template <class T>
const T& get_imported_item(const InputFile& source, const std::vector<T>& items,
                           std::size_t index) {
    if (index >= items.size()) {
        source.fail(std::format("index {} is out of range: there are {} items; the file is damaged",
                                index, items.size()));
    }
    return items[index];
}

}  // namespace

Scene read_with_importer(const InputFile& source, const ReadOptions& options) {
    ImportedModel model = import_model(source);
    ExternalResources resources(source, options.warn);
    for (const std::string& warning : model.warnings) {
        resources.warn(make_printable(warning, 300));
    }
    const std::vector<Material> materials = build_materials(model.materials, resources);
    std::vector<std::shared_ptr<const Mesh>> meshes;
    for (auto& [mesh, material_indices] : model.meshes) {
        mesh.name = source.message(std::format("mesh '{}'", make_printable(mesh.name)));
        for (const std::uint32_t index : material_indices) {
            mesh.materials.push_back(get_imported_item(source, materials, index));
            mesh.material_names.push_back(model.materials[index].name);
        }
        validate_mesh(mesh);
        detect_alpha_masks(mesh);
        drop_baked_colors(mesh);
        drop_unused_uvs(mesh);
        meshes.push_back(std::make_shared<const Mesh>(std::move(mesh)));
    }
    Scene scene{.up = model.up, .sources = resources.get_files(), .up_hint = model.up};
    std::vector<PartNode> part_nodes;
    for (const ImportedNode& node : model.nodes) {
        const PartNode parent = node.parent == no_index
                                    ? PartNode()
                                    : get_imported_item(source, part_nodes, node.parent);
        part_nodes.push_back(parent.make_child(node.name));
        check_instance_count(source, scene.objects.size() + node.meshes.size());
        for (const std::uint32_t index : node.meshes) {
            if (const auto& mesh = get_imported_item(source, meshes, index);
                !mesh->positions.empty()) {
                add_instance(mesh, node.to_world, part_nodes.back().part, scene);
            }
        }
    }
    check_assembled_scene(source, scene, model.has_lines, options.warn);
    return scene;
}

std::vector<std::filesystem::path> list_importer_dependencies(const InputFile& source) {
    const ImportedModel model = import_model(source);
    ExternalResources resources(source);
    for (const MaterialDescription& description : model.materials) {
        for (const auto& [slot, reference] : description.textures) {
            if (!reference.image.bytes) {
                resources.find_image(reference.image);
            }
        }
    }
    return resources.get_files();
}

}  // namespace sunlit
