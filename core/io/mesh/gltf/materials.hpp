// Converting glTF materials.
#pragma once

#include "core/io/mesh/gltf/document.hpp"

namespace sunlit::gltf {

struct PrimitiveMaterial {
    std::string name;
    Material material;
    /// The numbers of the TEXCOORD attributes for `Mesh::uvs` and `Mesh::secondary_uvs`, if used.
    std::vector<std::size_t> uv_sets;
};

/// The materials at `indices`, with their textures.
std::map<std::size_t, PrimitiveMaterial> read_materials(Document& document,
                                                        const std::set<std::size_t>& indices);

}  // namespace sunlit::gltf
