// The Stanford polygon format.
#include "core/io/mesh/external_resources.hpp"
#include "core/io/mesh/face_colors.hpp"
#include "core/io/mesh/ply/ply_body.hpp"
#include "core/io/mesh/ply/ply_splats.hpp"
#include "core/io/mesh/scene_assembly.hpp"
#include "core/io/mesh/vertices.hpp"

namespace sunlit {
namespace {

Mesh read_ply_body(const InputFile& source, const ply::Header& header, const ReadOptions& options) {
    if (ply::has_compressed_splats(header)) {
        return ply::read_compressed_splats(source, header);
    }
    if (header.encoding == ply::Header::ascii) {
        return ply::read_ascii(source, header, options);
    }
    std::optional<Mesh> mesh = ply::read_tables(source, header, options);
    return mesh ? std::move(*mesh) : ply::read_binary(source, header, options);
}

/// MeshLab writes both vertex and face colors, and gives the unused ones a constant value.
void prefer_varying_face_colors(const InputFile& source, ply::Header header, Mesh& mesh) {
    const auto is_constant = [](const auto& values) {
        return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
    };
    const auto has_face_colors = [](const ply::Element& element) {
        return element.kind == ply::Element::faces && element.has_all(ply::red, 3);
    };
    if (header.colored_faces || !header.texture_files.empty() ||
        std::ranges::none_of(header.elements, has_face_colors) || !is_constant(mesh.colors)) {
        return;
    }
    header.colored_faces = true;
    Buffer<std::uint32_t> face_colors = read_ply_body(source, header, {}).material_indices;
    if (face_colors.size() == mesh.triangles.size() && !is_constant(face_colors)) {
        mesh.material_indices = std::move(face_colors);
        mesh.colors = Buffer<Rgba8>();
    }
}

void make_texture_materials(const std::vector<std::string>& files, ExternalResources& resources,
                            Mesh& mesh) {
    std::vector<ImageRequest> images(files.size());
    std::transform(files.begin(), files.end(), images.begin(),
                   [](const std::string& file) { return ImageRequest{file}; });
    for (const std::shared_ptr<const Texture>& texture : resources.load_textures(images)) {
        mesh.materials.push_back(texture ? Material{.color = {1, 1, 1}, .texture = texture}
                                         : Material{});
    }
    for (std::uint32_t& index : mesh.material_indices) {
        index = index < files.size() ? index : no_index;
    }
    mesh.material_names = files;
    drop_baked_colors(mesh);
}

/// An attribute that only some of the vertex elements have is of no use.
template <class T>
void drop_incomplete_attribute(Buffer<T>& attribute, std::size_t vertex_count) {
    if (attribute.size() != vertex_count) {
        attribute = Buffer<T>();
    }
}

}  // namespace

Scene read_ply(const InputFile& source, const ReadOptions& options) {
    const ply::Header header = ply::read_header(source);
    Mesh mesh = read_ply_body(source, header, options);
    if (mesh.triangles.empty() &&
        std::ranges::contains(header.elements, "edge", &ply::Element::name)) {
        reject_line_model(source);
    }
    prefer_varying_face_colors(source, header, mesh);
    finish_mesh(mesh, source, options.warn);
    drop_incomplete_attribute(mesh.normals, mesh.positions.size());
    if (mesh.uv_indices.empty()) {
        drop_incomplete_attribute(mesh.uvs, mesh.positions.size());
    }
    ExternalResources resources(source, options.warn);
    if (header.texture_files.empty()) {
        make_color_materials(mesh);
    } else {
        make_texture_materials(header.texture_files, resources, mesh);
    }
    Scene scene = scene_of(std::move(mesh));
    scene.sources = resources.get_files();
    return scene;
}

std::vector<std::filesystem::path> list_ply_dependencies(const InputFile& source) {
    ExternalResources resources(source);
    for (const std::string& name : ply::read_header(source).texture_files) {
        resources.find_image({name});
    }
    return resources.get_files();
}

}  // namespace sunlit
