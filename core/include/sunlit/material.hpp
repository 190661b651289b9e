// Materials and textures. The model is glTF's metallic-roughness.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <sunlit/buffer.hpp>
#include <sunlit/math.hpp>

namespace sunlit {

/// An sRGB color and its opacity.
using Rgba8 = std::array<std::uint8_t, 4>;

/// An image whose first row is the top one. Coordinate (0, 0) is its top left corner.
struct Texture {
    int width = 0;
    int height = 0;
    Buffer<Rgba8> texels;
};

/// What texture coordinates outside 0 to 1 mean.
enum class Wrap : std::uint8_t { repeat, clamp, mirror };

/// How a texture is magnified. A minified texture is always mipmapped.
enum class Filter : std::uint8_t { linear, nearest };

/// The texture coordinates of a lookup: `u_axis * u + v_axis * v + offset`.
struct UvMapping {
    Float2 u_axis{1, 0};
    Float2 v_axis{0, 1};
    Float2 offset{0, 0};
    /// Whether u and v come from `Mesh::secondary_uvs`, if the mesh has them.
    bool uses_secondary_uvs = false;

    friend bool operator==(const UvMapping&, const UvMapping&) = default;
};

/// A texture and its sampler. With no texture, it has no effect.
struct TextureMap {
    std::shared_ptr<const Texture> texture;
    std::array<Wrap, 2> wrap{Wrap::repeat, Wrap::repeat};
    Filter filter = Filter::linear;
    /// For a scalar map, the channel that holds the value: 0 to 3 for red, green, blue and alpha.
    std::uint8_t channel = 0;
    UvMapping mapping;
};

/// The textures of a material besides its base color. Each multiplies the member of Material that
/// has its name. `emission` is sRGB, and the others are linear.
struct MaterialMaps {
    /// Of `Material::texture`.
    UvMapping color_mapping;
    TextureMap opacity;
    TextureMap metallic;
    TextureMap roughness;
    TextureMap transmission;
    TextureMap emission;
    /// Multiplies the light from the environment, to the degree of `occlusion_strength`.
    TextureMap occlusion;
    float occlusion_strength = 1;
    /// In tangent space: red points right in the image, and green up. Tangents are derived from
    /// the texture coordinates. `normal_scale` multiplies red and green.
    TextureMap normal;
    float normal_scale = 1;
};

/// Marched objects and point clouds are always opaque, and have no textures.
struct Material {
    /// The base color. Multiplied by the texture and by vertex colors.
    Color color{0.8f, 0.8f, 0.8f};
    std::shared_ptr<const Texture> texture;
    std::array<Wrap, 2> wrap{Wrap::repeat, Wrap::repeat};
    /// Above 0, the material is a mask: absent where its alpha is below this, and opaque elsewhere.
    /// Alpha is the product of `opacity`, the opacity map, and the alpha of `texture` and of the
    /// vertex colors.
    float alpha_cutoff = 0;
    /// Strength of a dielectric's reflection, 0 to 1; 0.5 reflects 4% at normal incidence.
    float specular = 0.5f;
    /// Width of highlights and reflections, 0 to 1.
    float roughness = 0.45f;

    /// 0 for a dielectric, 1 for a metal.
    float metallic = 0;
    /// Below 1, the surface is blended with what lies behind it, unless the material is a mask.
    float opacity = 1;
    /// The fraction of a dielectric's diffuse light that passes straight through it instead,
    /// tinted by the base color: 1 for glass.
    float transmission = 0;
    /// Emitted radiance; 1 is display white at an exposure of 0.
    Color emission;
    /// Of `texture`.
    Filter filter = Filter::linear;
    /// Whether the alpha of `texture` and of the vertex colors also blends the surface.
    bool is_blended = false;
    /// Shows the base color as it is, with no lighting, exposure or tone mapping.
    bool is_unlit = false;
    /// The camera sees through faces whose vertices run clockwise. They still cast shadows.
    bool is_single_sided = false;
    std::shared_ptr<const MaterialMaps> maps;
};

inline Material make_clay_material(Color color = {0.72f, 0.69f, 0.64f}) {
    return {.color = color, .specular = 0.1f, .roughness = 0.9f};
}
inline Material make_plastic_material(Color color = {0.36f, 0.47f, 0.62f}) {
    return {.color = color, .roughness = 0.25f};
}
inline Material make_metal_material(Color color = {0.8f, 0.8f, 0.82f}) {
    return {.color = color, .roughness = 0.25f, .metallic = 1};
}
inline Material make_glass_material(Color color = {0.9f, 0.95f, 0.95f}) {
    return {.color = color, .roughness = 0, .transmission = 1};
}

}  // namespace sunlit
