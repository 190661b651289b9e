// The result of the sunlit-import helper process, and its serialization. Both processes are of one
// build, so values are transferred in their native representation.
#pragma once

#include <sunlit/scene.hpp>

#include "core/io/mesh/material_description.hpp"

namespace sunlit {

struct ImportedMesh {
    /// With no materials.
    Mesh geometry;
    /// For each material index of `geometry`, an index into `ImportedModel::materials`.
    std::vector<std::uint32_t> materials;
};

struct ImportedNode {
    std::string name;
    /// The index of an earlier node, or `no_index`.
    std::uint32_t parent = no_index;
    Transform to_world;
    std::vector<std::uint32_t> meshes;
};

struct ImportedModel {
    /// If not empty, the import failed.
    std::string error;
    std::vector<std::string> warnings;
    Up up = Up::y;
    bool has_lines = false;
    std::vector<ImportedNode> nodes;
    std::vector<ImportedMesh> meshes;
    std::vector<MaterialDescription> materials;
    /// The bytes of the image files inside the model, by the names that `materials` use.
    std::map<std::string, std::string> embedded_images;
};

/// Calls `copy(address, size)` for each run of bytes of a value. If that reads from the addresses,
/// the value is serialized; if it writes to them, an empty value is deserialized.
template <class Copy>
struct ModelTransfer {
    Copy copy;

    template <class... Values>
    void operator()(Values&... values) {
        (transfer(values), ...);
    }

private:
    template <class T>
    void transfer(T& value) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            copy(&value, sizeof value);
        } else {
            std::size_t size = value.size();
            transfer(size);
            value.resize(size);
            if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
                copy(value.data(), size * sizeof value[0]);
            } else {
                for (auto& element : value) {
                    transfer(element);
                }
            }
        }
    }
    template <class Key, class Value>
    void transfer(std::map<Key, Value>& map) {
        std::vector<Key> keys;
        keys.reserve(map.size());
        for (const auto& entry : map) {
            keys.push_back(entry.first);
        }
        transfer(keys);
        for (const Key& key : keys) {
            transfer(map[key]);
        }
    }
    void transfer(TextureReference& texture) {
        TextureMap& map = texture.map;
        (*this)(texture.image.name, map.wrap, map.filter, map.channel, map.mapping);
    }
    void transfer(MaterialDescription& description) {
        Material& material = description.material;
        (*this)(description.name, description.textures, description.textured_color, material.color,
                material.specular, material.roughness, material.metallic, material.opacity,
                material.emission);
    }
    void transfer(ImportedMesh& imported) {
        Mesh& mesh = imported.geometry;
        (*this)(imported.materials, mesh.name, mesh.positions, mesh.triangles, mesh.normals,
                mesh.uvs, mesh.uv_indices, mesh.secondary_uvs, mesh.colors, mesh.material_indices);
    }
    void transfer(ImportedNode& node) {
        (*this)(node.name, node.parent, node.to_world, node.meshes);
    }
    void transfer(ImportedModel& model) {
        (*this)(model.error, model.warnings, model.up, model.has_lines, model.nodes, model.meshes,
                model.materials, model.embedded_images);
    }
};

}  // namespace sunlit
