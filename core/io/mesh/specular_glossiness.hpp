// Converting specular-glossiness materials to metallic-roughness.
#pragma once

#include "core/io/mesh/material_description.hpp"

namespace sunlit {

class SpecularGlossinessConverter {
public:
    /// On entry `material.color` and `color_map` are the diffuse color, and on return the base
    /// color. Also sets the metallic, roughness and specular factors and maps. Materials with equal
    /// textures and factors share the converted textures.
    void convert(const SpecularGlossiness& factors, const TextureMap& specular_map,
                 TextureMap& color_map, Material& material, MaterialMaps& maps);

private:
    using Key = std::tuple<const Texture*, const Texture*, std::array<float, 7>>;
    /// The base color, and roughness and metalness in green and blue.
    std::map<Key, std::array<std::shared_ptr<const Texture>, 2>> converted_;
};

}  // namespace sunlit
