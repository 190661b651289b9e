// FBX, COLLADA and 3DS geometry and nodes, through assimp.
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <format>
#include <unordered_map>
#include <utility>

#include "core/io/importer/helper/importers.hpp"
#include "core/io/mesh/vertices.hpp"

namespace sunlit {
namespace {

Transform convert_matrix(const aiMatrix4x4& m) {
    return {{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}, {m.a4, m.b4, m.c4}};
}

/// Sets `model.up`, and returns the root's transform into the file's own axes.
Transform resolve_up_axis(const aiScene& scene, ImportedModel& model) {
    const Transform root = convert_matrix(scene.mRootNode->mTransformation);
    // For COLLADA and 3DS, assimp rotates Z up to Y up in the root node.
    if (root.z.x == 0 && root.z.y > 0 && root.z.z == 0) {
        model.up = Up::z;
        return Transform{.y = {0, 0, 1}, .z = {0, -1, 0}} * root;
    }
    // For FBX, it only reports the axis.
    std::int32_t axis = 1;
    std::int32_t sign = 1;
    if (scene.mMetaData != nullptr) {
        scene.mMetaData->Get("UpAxis", axis);
        scene.mMetaData->Get("UpAxisSign", sign);
    }
    model.up = axis == 2 ? Up::z : Up::y;
    const Transform x_to_y = axis == 0 ? Transform{.x = {0, 1, 0}, .y = {-1, 0, 0}} : Transform{};
    const Transform half_turn =
        sign < 0 ? Transform{.y = {0, -1, 0}, .z = {0, 0, -1}} : Transform{};
    return half_turn * x_to_y * root;
}

/// assimp gives each triangle its own vertices. Its step that merges them ignores colors.
struct VertexAttributes {
    Float3 position;
    Float3 normal;
    std::array<Float2, 2> uvs;
    Rgba8 color;
};

std::vector<VertexAttributes> read_vertex_attributes(const aiMesh& source) {
    std::vector<VertexAttributes> vertices(source.mNumVertices);
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        vertices[i].position = {source.mVertices[i].x, source.mVertices[i].y,
                                source.mVertices[i].z};
        if (source.HasNormals()) {
            vertices[i].normal = {source.mNormals[i].x, source.mNormals[i].y, source.mNormals[i].z};
        }
        for (unsigned set = 0; set < 2 && source.HasTextureCoords(set); ++set) {
            vertices[i].uvs[set] = {source.mTextureCoords[set][i].x,
                                    1 - source.mTextureCoords[set][i].y};
        }
        if (source.HasVertexColors(0)) {
            const aiColor4D color = source.mColors[0][i];
            vertices[i].color = {to_color_byte(color.r), to_color_byte(color.g),
                                 to_color_byte(color.b), 255};
        }
    }
    return vertices;
}

/// assimp stores each morph target's absolute positions, with its default weight.
void apply_morph_targets(const aiMesh& source, std::vector<VertexAttributes>& vertices) {
    for (const aiAnimMesh* const target : std::span(source.mAnimMeshes, source.mNumAnimMeshes)) {
        if (!target->HasPositions() || target->mNumVertices != vertices.size()) {
            continue;
        }
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            const aiVector3D offset =
                (target->mVertices[i] - source.mVertices[i]) * target->mWeight;
            vertices[i].position =
                to_float3(to_vec3(vertices[i].position) + Vec3{offset.x, offset.y, offset.z});
        }
    }
}

/// assimp 5.2 rejects numbers that follow whitespace, as in "<color> 1 0 0 1</color>".
std::string remove_whitespace_after_tags(std::string_view xml) {
    std::string result;
    result.reserve(xml.size());
    for (const char c : xml) {
        if (!result.ends_with('>') || !std::string_view(" \t\r\n").contains(c)) {
            result += c;
        }
    }
    return result;
}

class AssimpConverter {
public:
    AssimpConverter(const aiScene& scene, bool is_fbx) : scene_(scene), is_fbx_(is_fbx) {}

    ImportedModel convert() {
        traverse_nodes();
        std::unordered_map<unsigned, std::uint32_t> mesh_indices;
        std::vector<ImportedNode> skin_nodes;
        for (ImportedNode& node : model_.nodes) {
            std::vector<std::uint32_t> skinned_meshes;
            for (const std::uint32_t source_index : std::exchange(node.meshes, {})) {
                const aiMesh& source = *scene_.mMeshes[source_index];
                const auto [entry, is_new] =
                    mesh_indices.try_emplace(source_index, model_.meshes.size());
                if (is_new) {
                    add_mesh(source, node.to_world);
                }
                (source.HasBones() ? skinned_meshes : node.meshes).push_back(entry->second);
            }
            // The bones alone position a skinned mesh.
            if (!skinned_meshes.empty()) {
                skin_nodes.push_back({node.name, node.parent, {}, std::move(skinned_meshes)});
            }
        }
        model_.nodes.append_range(skin_nodes);
        return std::move(model_);
    }

private:
    /// Fills `model_.nodes`, with assimp's mesh indices.
    void traverse_nodes() {
        struct Visit {
            const aiNode* node;
            std::uint32_t parent;
            Transform to_world;
        };
        std::vector<Visit> stack{{scene_.mRootNode, no_index, resolve_up_axis(scene_, model_)}};
        while (!stack.empty()) {
            auto [node, parent, to_world] = stack.back();
            stack.pop_back();
            const std::string name = node->mName.C_Str();
            node_transforms_.try_emplace(name, to_world);
            // The root, and the nodes that stand for FBX pivots, are assimp's and not the file's.
            if (node->mNumMeshes != 0 ||
                (node != scene_.mRootNode && !name.contains("$AssimpFbx$"))) {
                model_.nodes.push_back(
                    {name, parent, to_world, {node->mMeshes, node->mMeshes + node->mNumMeshes}});
                parent = model_.nodes.size() - 1;
            }
            for (std::size_t i = node->mNumChildren; i-- != 0;) {
                const aiNode* const child = node->mChildren[i];
                stack.push_back({child, parent, to_world * convert_matrix(child->mTransformation)});
            }
        }
    }

    /// Moves the vertices to world space. Those with no weight follow `to_world`.
    void apply_bones(const aiMesh& source, const Transform& to_world,
                     std::vector<VertexAttributes>& vertices) const {
        struct WeightedSum {
            Vec3 position;
            Vec3 normal;
            double weight = 0;
        };
        std::vector<WeightedSum> sums(vertices.size());
        const auto add_weighted = [&](std::size_t index, const Transform& transform,
                                      double weight) {
            WeightedSum& sum = sums.at(index);
            sum = {sum.position + transform.point(to_vec3(vertices[index].position)) * weight,
                   sum.normal + transform.normal(to_vec3(vertices[index].normal)) * weight,
                   sum.weight + weight};
        };
        for (const aiBone* const bone : std::span(source.mBones, source.mNumBones)) {
            const auto node = node_transforms_.find(bone->mName.C_Str());
            if (node == node_transforms_.end()) {
                continue;
            }
            const Transform transform = node->second * convert_matrix(bone->mOffsetMatrix);
            for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
                add_weighted(weight.mVertexId, transform, std::max(weight.mWeight, 0.0f));
            }
        }
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            if (sums[i].weight == 0) {
                add_weighted(i, to_world, 1);
            }
            vertices[i].position = to_float3(sums[i].position / sums[i].weight);
            vertices[i].normal =
                sums[i].normal == Vec3{} ? Float3{} : to_float3(normalize(sums[i].normal));
        }
    }

    void add_mesh(const aiMesh& source, const Transform& to_world) {
        std::vector<VertexAttributes> vertices = read_vertex_attributes(source);
        if (is_fbx_) {
            apply_morph_targets(source, vertices);
        }
        if (source.HasBones()) {
            apply_bones(source, to_world, vertices);
        }
        // Exporters write black for a color layer that was never painted.
        const bool has_colors = std::ranges::any_of(vertices, [](const VertexAttributes& vertex) {
            return (vertex.color[0] | vertex.color[1] | vertex.color[2]) != 0;
        });
        Mesh mesh{.name = source.mName.C_Str()};
        std::unordered_map<std::string_view, std::uint32_t> indices;
        const auto add_vertex = [&](std::size_t source_index) {
            const VertexAttributes& vertex = vertices.at(source_index);
            const auto [entry, is_new] = indices.try_emplace(
                {reinterpret_cast<const char*>(&vertex), sizeof vertex}, mesh.positions.size());
            if (is_new) {
                mesh.positions.push_back(vertex.position);
                mesh.normals.insert(mesh.normals.end(), source.HasNormals() ? 1 : 0, vertex.normal);
                mesh.uvs.insert(mesh.uvs.end(), source.HasTextureCoords(0) ? 1 : 0, vertex.uvs[0]);
                mesh.secondary_uvs.insert(mesh.secondary_uvs.end(),
                                          source.HasTextureCoords(1) ? 1 : 0, vertex.uvs[1]);
                mesh.colors.insert(mesh.colors.end(), has_colors ? 1 : 0, vertex.color);
            }
            return entry->second;
        };
        for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
            model_.has_lines |= face.mNumIndices == 2;
            if (face.mNumIndices == 3) {
                mesh.triangles.push_back({add_vertex(face.mIndices[0]),
                                          add_vertex(face.mIndices[1]),
                                          add_vertex(face.mIndices[2])});
            }
        }
        const aiMaterial& material = *scene_.mMaterials[source.mMaterialIndex];
        // assimp invents a material for a mesh that has none.
        const std::string name = material.GetName().C_Str();
        if (name == AI_DEFAULT_MATERIAL_NAME || name == "%%%DEFAULT" || mesh.triangles.empty()) {
            model_.meshes.push_back({std::move(mesh)});
            return;
        }
        const auto [entry, is_new] =
            material_indices_.try_emplace(&material, model_.materials.size());
        if (is_new) {
            add_assimp_material(scene_, material, model_);
        }
        model_.meshes.push_back({std::move(mesh), {entry->second}});
    }

    const aiScene& scene_;
    /// Only for FBX does assimp report the default weights of morph targets.
    bool is_fbx_;
    ImportedModel model_;
    std::unordered_map<std::string, Transform> node_transforms_;
    std::unordered_map<const aiMaterial*, std::uint32_t> material_indices_;
};

}  // namespace

ImportedModel import_with_assimp(std::string_view bytes, const std::string& format) {
    const std::string xml = format == "dae" ? remove_whitespace_after_tags(bytes) : "";
    bytes = format == "dae" ? xml : bytes;
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    const aiScene* const scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(),
                                                             aiProcess_Triangulate, format.c_str());
    if (scene == nullptr || scene->mRootNode == nullptr) {
        std::string cause = importer.GetErrorString();
        if (cause.contains("bad_alloc")) {
            throw std::bad_alloc();
        }
        constexpr std::string_view placeholder_name = "$$$___magic___$$$";
        if (const std::size_t offset = cause.find(placeholder_name); offset != std::string::npos) {
            cause.replace(offset, placeholder_name.size(), "*");
        }
        throw Error(std::format("damaged or unsupported .{} file: {}", format, cause));
    }
    return AssimpConverter(*scene, format == "fbx").convert();
}

}  // namespace sunlit
