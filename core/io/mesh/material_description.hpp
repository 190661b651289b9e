// Materials whose textures are not decoded yet: the form that every format's materials take first.
#pragma once

#include <map>
#include <span>

#include "core/io/mesh/external_resources.hpp"

namespace sunlit {

enum class TextureSlot : std::uint8_t {
    color,
    opacity,
    metallic,
    roughness,
    transmission,
    emission,
    occlusion,
    normal,
    /// A normal map or a height map, which MTL and FBX do not distinguish. Heights are ignored.
    bump,
    /// Specular color in RGB, and glossiness in alpha.
    specular_glossiness,
};

struct TextureReference {
    ImageRequest image;
    /// The sampler, channel and mapping. For the opacity slot, the channel applies only if the
    /// image has no alpha.
    TextureMap map;
};

struct SpecularGlossiness {
    Color specular{1, 1, 1};
    float glossiness = 1;
};

struct MaterialDescription {
    std::string name;
    /// The factors and flags, with no textures.
    Material material;
    std::map<TextureSlot, TextureReference> textures;
    /// Replaces `material.color` if the color texture loads.
    std::optional<Color> textured_color;
    float normal_scale = 1;
    float occlusion_strength = 1;
    /// If set, `material.color` is a diffuse color, and the material is converted.
    std::optional<SpecularGlossiness> specular_glossiness;
};

/// Clamps to [0, 1]; NaN gives 0.
inline float clamp_to_unit(double value) {
    return value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0;
}

inline Color clamp_to_unit(Vec3 rgb) {
    return {clamp_to_unit(rgb.x), clamp_to_unit(rgb.y), clamp_to_unit(rgb.z)};
}

/// Clamps to finite values from 0 up.
inline Color clamp_to_radiance(Vec3 rgb) {
    const auto clamp = [](double value) {
        return value > 0 ? static_cast<float>(std::min(value, 1e6)) : 0;
    };
    return {clamp(rgb.x), clamp(rgb.y), clamp(rgb.z)};
}

/// The roughness whose highlight is as wide as that of a Phong exponent (Walter et al., 2007).
inline float convert_phong_exponent(double exponent) {
    return clamp_to_unit(std::pow(2 / (std::max(exponent, 0.0) + 2), 0.25));
}

/// Some exporters invert opacity. If every material is invisible, this makes them all opaque.
void restore_inverted_opacity(std::span<MaterialDescription> descriptions);

/// Decodes the textures in parallel, and returns one material for each description.
std::vector<Material> build_materials(std::span<const MaterialDescription> descriptions,
                                      ExternalResources& resources);

}  // namespace sunlit
