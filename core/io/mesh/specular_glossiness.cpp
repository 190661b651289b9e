// The conversion is that of the Khronos Group's KHR_materials_pbrSpecularGlossiness examples.
#include "core/io/mesh/specular_glossiness.hpp"

#include "core/base/color.hpp"
#include "core/io/mesh/vertices.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

constexpr float dielectric_reflectance = 0.04f;

struct BaseColorAndMetallic {
    Color color;
    float metallic;
};

float compute_perceived_brightness(Color c) {
    return std::sqrt(0.299f * c.r * c.r + 0.587f * c.g * c.g + 0.114f * c.b * c.b);
}

BaseColorAndMetallic solve_metallic(Color diffuse, Color specular) {
    constexpr float f0 = dielectric_reflectance;
    const float diffuse_weight = (1 - std::max({specular.r, specular.g, specular.b})) / (1 - f0);
    const float specular_brightness = compute_perceived_brightness(specular);
    const float b =
        compute_perceived_brightness(diffuse) * diffuse_weight + specular_brightness - 2 * f0;
    const float c = f0 - specular_brightness;
    const float metallic =
        c < 0 ? clamp_to_unit((std::sqrt(b * b - 4 * f0 * c) - b) / (2 * f0)) : 0;
    const auto mix = [&](int channel) {
        const float dielectric = diffuse[channel] * diffuse_weight / std::max(1 - metallic, 1e-6f);
        const float metal = (specular[channel] - f0 * (1 - metallic)) / std::max(metallic, 1e-6f);
        return clamp_to_unit(dielectric + (metal - dielectric) * metallic * metallic);
    };
    return {{mix(0), mix(1), mix(2)}, metallic};
}

/// The texel of `texture` at the position of texel (x, y) of `target`; white if `texture` is null.
Rgba8 get_matching_texel(const Texture* texture, const Texture& target, std::size_t x,
                         std::size_t y) {
    return texture == nullptr
               ? Rgba8{255, 255, 255, 255}
               : texture->texels[y * texture->height / target.height * texture->width +
                                 x * texture->width / target.width];
}

std::array<std::shared_ptr<const Texture>, 2> convert_textures(const Texture* diffuse,
                                                               Color diffuse_factor,
                                                               const Texture& specular,
                                                               const SpecularGlossiness& factors) {
    const Texture& larger =
        diffuse != nullptr && diffuse->texels.size() > specular.texels.size() ? *diffuse : specular;
    Texture colors{larger.width, larger.height, Buffer<Rgba8>(larger.texels.size())};
    Texture scalars{larger.width, larger.height, Buffer<Rgba8>(larger.texels.size())};
    const auto decode = [&table = get_srgb_decode_table()](Rgba8 texel, Color factor) {
        return Color{table[texel[0]] * factor.r, table[texel[1]] * factor.g,
                     table[texel[2]] * factor.b};
    };
    std::array<std::uint8_t, 4096> srgb_codes{};
    for (std::size_t i = 0; i < srgb_codes.size(); ++i) {
        srgb_codes[i] = to_color_byte(linear_to_srgb(static_cast<float>(i) / 4095));
    }
    const auto encode = [&](float value) { return srgb_codes[std::lrint(value * 4095)]; };
    parallel::for_each(larger.height, [&](std::size_t y) {
        for (std::size_t x = 0; std::cmp_less(x, larger.width); ++x) {
            const Rgba8 diffuse_texel = get_matching_texel(diffuse, larger, x, y);
            const Rgba8 specular_texel = get_matching_texel(&specular, larger, x, y);
            const auto [color, metallic] = solve_metallic(decode(diffuse_texel, diffuse_factor),
                                                          decode(specular_texel, factors.specular));
            const float roughness =
                1 - factors.glossiness * static_cast<float>(specular_texel[3]) / 255;
            colors.texels[y * larger.width + x] = {encode(color.r), encode(color.g),
                                                   encode(color.b), diffuse_texel[3]};
            scalars.texels[y * larger.width + x] = {255, to_color_byte(roughness),
                                                    to_color_byte(metallic), 255};
        }
    });
    return {std::make_shared<const Texture>(std::move(colors)),
            std::make_shared<const Texture>(std::move(scalars))};
}

}  // namespace

void SpecularGlossinessConverter::convert(const SpecularGlossiness& factors,
                                          const TextureMap& specular_map, TextureMap& color_map,
                                          Material& material, MaterialMaps& maps) {
    const Color diffuse = material.color;
    const Color specular = factors.specular;
    if (!specular_map.texture) {
        // A diffuse texture is the base color of a dielectric, whatever the specular factor.
        if (!color_map.texture) {
            const BaseColorAndMetallic solution = solve_metallic(diffuse, specular);
            material.color = solution.color;
            material.metallic = solution.metallic;
        }
        material.specular = std::min(0.5f, compute_perceived_brightness(specular) / 0.08f);
        material.roughness = 1 - factors.glossiness;
        return;
    }
    auto& [colors, scalars] = converted_[{
        color_map.texture.get(),
        specular_map.texture.get(),
        {diffuse.r, diffuse.g, diffuse.b, specular.r, specular.g, specular.b, factors.glossiness}}];
    if (!colors) {
        std::tie(colors, scalars) =
            convert_textures(color_map.texture.get(), diffuse, *specular_map.texture, factors);
    }
    color_map = color_map.texture ? color_map : specular_map;
    color_map.texture = colors;
    maps.roughness = specular_map;
    maps.roughness.texture = scalars;
    maps.roughness.channel = 1;
    maps.metallic = maps.roughness;
    maps.metallic.channel = 2;
    material.color = {1, 1, 1};
    material.metallic = material.roughness = 1;
}

}  // namespace sunlit
