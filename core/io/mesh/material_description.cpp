#include "core/io/mesh/material_description.hpp"

#include "core/io/mesh/specular_glossiness.hpp"

namespace sunlit {
namespace {

/// Properties of a texture's content, from which its use is inferred.
struct TexelStatistics {
    bool has_alpha = false;
    /// Whether the mean texel is near +Z, as in a tangent-space normal map.
    bool is_normal_map = false;
    /// For each channel, whether most texels that are not white are black.
    std::array<bool, 4> is_binary{};
};

TexelStatistics compute_texel_statistics(const Texture& texture) {
    std::array<std::size_t, 4> sums{};
    std::array<std::size_t, 4> low_counts{};
    std::array<std::size_t, 4> middle_counts{};
    for (const Rgba8& texel : texture.texels) {
        for (int channel = 0; channel < 4; ++channel) {
            sums[channel] += texel[channel];
            low_counts[channel] += texel[channel] < 32 ? 1 : 0;
            middle_counts[channel] += texel[channel] >= 32 && texel[channel] < 224 ? 1 : 0;
        }
    }
    const std::size_t count = texture.texels.size();
    TexelStatistics statistics{.has_alpha = sums[3] != 255 * count && sums[3] != 0,
                               .is_normal_map = sums[2] > std::max(sums[0], sums[1]) + 32 * count};
    for (int channel = 0; channel < 4; ++channel) {
        statistics.is_binary[channel] = 2 * middle_counts[channel] <= low_counts[channel];
    }
    return statistics;
}

class MaterialBuilder {
public:
    /// `textures` has an entry, which may be null, for each of `description.textures`.
    Material build(const MaterialDescription& description,
                   std::span<const std::shared_ptr<const Texture>> textures) {
        std::map<TextureSlot, TextureMap> slots;
        for (std::size_t index = 0; const auto& [slot, reference] : description.textures) {
            slots[slot] = reference.map;
            slots[slot].texture = textures[index++];
        }
        const auto is_missing = [&](TextureSlot slot) {
            return description.textures.contains(slot) && !slots[slot].texture;
        };
        using enum TextureSlot;
        Material material = description.material;
        // These factors are usually 1 and meaningless without their maps.
        material.emission = is_missing(emission) ? Color{} : material.emission;
        material.metallic = is_missing(metallic) ? 0 : material.metallic;
        if (slots[color].texture) {
            material.color = description.textured_color.value_or(material.color);
        }
        MaterialMaps maps{.opacity = slots[opacity],
                          .metallic = slots[metallic],
                          .roughness = slots[roughness],
                          .transmission = slots[transmission],
                          .emission = slots[emission],
                          .occlusion = slots[occlusion],
                          .occlusion_strength = description.occlusion_strength,
                          .normal = slots[normal],
                          .normal_scale = description.normal_scale};
        if (!maps.normal.texture && slots[bump].texture &&
            get_statistics(*slots[bump].texture).is_normal_map) {
            maps.normal = slots[bump];
        }
        if (description.specular_glossiness) {
            converter_.convert(*description.specular_glossiness, slots[specular_glossiness],
                               slots[color], material, maps);
        }
        material.texture = slots[color].texture;
        material.wrap = slots[color].wrap;
        material.filter = slots[color].filter;
        maps.color_mapping = slots[color].mapping;
        configure_opacity_map(maps.opacity, material);
        if (maps.color_mapping != UvMapping{} || maps.opacity.texture || maps.metallic.texture ||
            maps.roughness.texture || maps.transmission.texture || maps.emission.texture ||
            maps.occlusion.texture || maps.normal.texture) {
            material.maps = std::make_shared<const MaterialMaps>(std::move(maps));
        }
        return material;
    }

private:
    const TexelStatistics& get_statistics(const Texture& texture) {
        const auto [entry, is_new] = statistics_.try_emplace(&texture);
        if (is_new) {
            entry->second = compute_texel_statistics(texture);
        }
        return entry->second;
    }

    /// A black and white map is a mask, which is cheaper than blending and has a definite depth.
    void configure_opacity_map(TextureMap& map, Material& material) {
        if (!map.texture) {
            return;
        }
        const TexelStatistics& statistics = get_statistics(*map.texture);
        const bool is_color_texture = map.texture == material.texture;
        map.channel = statistics.has_alpha ? 3 : map.channel;
        if (statistics.has_alpha || !is_color_texture) {
            // Exporters write an opacity of 0 to mean that the map alone decides.
            material.opacity = material.opacity > 0 ? material.opacity : 1;
            material.is_blended = !statistics.is_binary[map.channel] || material.opacity < 1;
            material.alpha_cutoff = material.is_blended ? 0 : 0.5f;
        }
        if (is_color_texture) {
            map = {};
        }
    }

    std::map<const Texture*, TexelStatistics> statistics_;
    SpecularGlossinessConverter converter_;
};

}  // namespace

void restore_inverted_opacity(std::span<MaterialDescription> descriptions) {
    if (std::ranges::all_of(descriptions,
                            [](const auto& entry) { return entry.material.opacity == 0; })) {
        for (MaterialDescription& description : descriptions) {
            description.material.opacity = 1;
        }
    }
}

std::vector<Material> build_materials(std::span<const MaterialDescription> descriptions,
                                      ExternalResources& resources) {
    std::vector<ImageRequest> images;
    for (const MaterialDescription& description : descriptions) {
        for (const auto& [slot, reference] : description.textures) {
            images.push_back(reference.image);
        }
    }
    const std::vector<std::shared_ptr<const Texture>> textures = resources.load_textures(images);
    MaterialBuilder builder;
    std::vector<Material> materials;
    for (std::span remaining(textures); const MaterialDescription& description : descriptions) {
        materials.push_back(builder.build(description, remaining));
        remaining = remaining.subspan(description.textures.size());
    }
    return materials;
}

}  // namespace sunlit
