// A scene's materials as flat records, which core/kernel/shade/material.hpp evaluates.
#pragma once

#include <algorithm>
#include <cstdint>
#include <sunlit/mesh.hpp>

namespace sunlit {

/// The constant properties of an opaque material.
struct MaterialSample {
    Color albedo;
    float specular;
    float roughness;
    float metallic = 0;
    Color emission;
    bool is_unlit = false;

    friend bool operator==(const MaterialSample&, const MaterialSample&) = default;

    /// Whether it needs more than the first three members.
    [[nodiscard]] bool is_extended() const {
        return metallic > 0 || emission != Color{} || is_unlit;
    }
};

inline MaterialSample make_material_sample(const Material& material) {
    return {material.color,
            material.specular,
            std::min(material.roughness, 1.0f),
            std::min(material.metallic, 1.0f),
            material.emission,
            material.is_unlit};
}

namespace kernel {

enum class TextureEncoding : std::uint8_t {
    linear,
    srgb,
    /// Filters weight each color by its alpha, so that transparent texels do not bleed.
    srgb_with_alpha,
};

struct MipLevel {
    const Rgba8* texels;
    int width;
    int height;
};

struct TextureRecord {
    /// Null if there is no texture.
    const MipLevel* levels = nullptr;
    int level_count = 0;
    std::array<Wrap, 2> wrap{};
    Filter filter = Filter::linear;
    std::uint8_t channel = 0;
    TextureEncoding encoding = TextureEncoding::linear;
    UvMapping mapping;
};

/// See MaterialMaps.
struct MapRecords {
    TextureRecord opacity;
    TextureRecord metallic;
    TextureRecord roughness;
    TextureRecord transmission;
    TextureRecord emission;
    TextureRecord occlusion;
    TextureRecord normal;
    float occlusion_strength = 1;
    float normal_scale = 1;
};

/// See Material.
struct MaterialRecord {
    MaterialSample base{};
    float opacity = 1;
    float alpha_cutoff = 0;
    float transmission = 0;
    /// Whether the alpha of the color texture and of vertex colors multiplies `opacity`.
    bool uses_alpha = false;
    /// Whether it blocks all light at every point.
    bool is_opaque = true;
    bool is_single_sided = false;
    TextureRecord color;
    const MapRecords* maps = nullptr;
};

/// The arrays of a mesh instance; see Mesh. Those that it lacks are null.
struct InstanceRecord {
    /// The last one serves triangles whose material index is out of range.
    const MaterialRecord* materials = nullptr;
    std::uint32_t last_material = 0;
    const std::uint32_t* material_indices = nullptr;
    const Triangle* triangles = nullptr;
    const Triangle* uv_indices = nullptr;
    const Float2* uvs = nullptr;
    const Float2* secondary_uvs = nullptr;
    const Rgba8* colors = nullptr;

    [[nodiscard]] const MaterialRecord& get_material(std::uint32_t triangle) const {
        return materials[last_material == 0 ? 0
                                            : std::min(material_indices[triangle], last_material)];
    }
};

// Values of `MaterialView::min_opacity`.
inline constexpr float min_visible_opacity = 0.002f;
inline constexpr float min_blocking_opacity = 0.998f;

struct MaterialView {
    /// Null in the `plain` preset.
    const InstanceRecord* instances = nullptr;
    /// Set if every triangle has this material, and it is opaque and constant.
    const MaterialSample* uniform = nullptr;
    /// Whether traversals must call `filter_hits`.
    bool has_filter = false;
    /// `filter_hits` discards hits that stop less than this fraction of the light.
    float min_opacity = min_visible_opacity;
    /// Whether any material blends or transmits.
    bool has_translucency = false;
    bool has_single_sided = false;
    /// Whether any instance's transform reverses the winding.
    bool has_mirrored = false;
    /// Whether any material satisfies `is_glossy`.
    bool has_glossy = false;
    /// Whether coplanar triangles may differ in appearance, so that their order matters.
    bool resolves_ties = false;
};

}  // namespace kernel
}  // namespace sunlit
