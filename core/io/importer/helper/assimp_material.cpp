// Converting assimp's Phong and PBR material properties.
#include <assimp/material.h>
#include <assimp/scene.h>

#include "core/io/importer/helper/importers.hpp"

namespace sunlit {
namespace {

/// The three last parameters are what an AI_MATKEY macro expands to.
std::optional<float> find_float_property(const aiMaterial& material, const char* key, unsigned type,
                                         unsigned index) {
    float value = 0;
    return material.Get(key, type, index, value) == aiReturn_SUCCESS ? std::optional(value)
                                                                     : std::nullopt;
}

std::optional<Vec3> find_color_property(const aiMaterial& material, const char* key, unsigned type,
                                        unsigned index) {
    aiColor3D color;
    return material.Get(key, type, index, color) == aiReturn_SUCCESS
               ? std::optional(Vec3{color.r, color.g, color.b})
               : std::nullopt;
}

Wrap convert_map_mode(aiTextureMapMode mode) {
    return mode == aiTextureMapMode_Wrap     ? Wrap::repeat
           : mode == aiTextureMapMode_Mirror ? Wrap::mirror
                                             : Wrap::clamp;
}

std::optional<TextureReference> find_texture(const aiMaterial& material, aiTextureType type) {
    aiString path;
    unsigned uv_set = 0;
    std::array<aiTextureMapMode, 3> modes{};
    if (material.GetTexture(type, 0, &path, nullptr, &uv_set, nullptr, nullptr, modes.data()) !=
            aiReturn_SUCCESS ||
        path.length == 0) {
        return std::nullopt;
    }
    aiUVTransform transform;
    material.Get(AI_MATKEY_UVTRANSFORM(type, 0), transform);
    const aiVector2D scale = transform.mScaling;
    const aiVector2D offset = transform.mTranslation;
    // assimp's texture coordinates start at the bottom left.
    const UvMapping mapping{
        {scale.x, 0}, {0, scale.y}, {offset.x, 1 - scale.y - offset.y}, uv_set == 1};
    const bool is_valid =
        std::isfinite(scale.x + scale.y + offset.x + offset.y) && scale.x * scale.y != 0;
    return TextureReference{{path.C_Str()},
                            {.wrap = {convert_map_mode(modes[0]), convert_map_mode(modes[1])},
                             .channel = 1,
                             .mapping = is_valid ? mapping : UvMapping{}}};
}

}  // namespace

void add_assimp_material(const aiScene& scene, const aiMaterial& material, ImportedModel& model) {
    using enum TextureSlot;
    // For each slot, the first type that is present applies.
    constexpr auto slots = std::to_array<std::pair<aiTextureType, TextureSlot>>(
        {{aiTextureType_BASE_COLOR, color},
         {aiTextureType_DIFFUSE, color},
         {aiTextureType_OPACITY, opacity},
         {aiTextureType_METALNESS, metallic},
         {aiTextureType_DIFFUSE_ROUGHNESS, roughness},
         {aiTextureType_EMISSION_COLOR, emission},
         {aiTextureType_EMISSIVE, emission},
         {aiTextureType_NORMAL_CAMERA, bump},
         {aiTextureType_NORMALS, bump},
         {aiTextureType_HEIGHT, bump}});
    MaterialDescription description{.name = material.GetName().C_Str(),
                                    .textured_color = Color{1, 1, 1}};
    for (const auto& [type, slot] : slots) {
        const std::optional<TextureReference> texture = find_texture(material, type);
        if (!texture || !description.textures.try_emplace(slot, *texture).second) {
            continue;
        }
        // A height of 0 marks the bytes of an image file, which is all that these formats embed.
        const aiTexture* const embedded = scene.GetEmbeddedTexture(texture->image.name.c_str());
        if (embedded != nullptr && embedded->mHeight == 0 && embedded->mWidth != 0) {
            model.embedded_images.try_emplace(texture->image.name,
                                              reinterpret_cast<const char*>(embedded->pcData),
                                              embedded->mWidth);
        }
    }
    Material& result = description.material;
    const std::optional<Vec3> diffuse =
        find_color_property(material, AI_MATKEY_BASE_COLOR).or_else([&] {
            return find_color_property(material, AI_MATKEY_COLOR_DIFFUSE);
        });
    if (diffuse && (*diffuse != Vec3{} || !description.textures.contains(color))) {
        result.color = clamp_to_unit(*diffuse);
    }
    if (const std::optional<Vec3> specular =
            find_color_property(material, AI_MATKEY_COLOR_SPECULAR)) {
        result.specular =
            std::min(0.5f, clamp_to_unit(std::max({specular->x, specular->y, specular->z})));
    }
    if (const float exponent = find_float_property(material, AI_MATKEY_SHININESS).value_or(0);
        exponent > 1) {
        result.roughness = convert_phong_exponent(exponent);
    }
    const auto get_factor = [&](TextureSlot slot, std::optional<float> value, float default_value) {
        return description.textures.contains(slot) ? 1
                                                   : clamp_to_unit(value.value_or(default_value));
    };
    result.roughness = get_factor(
        roughness, find_float_property(material, AI_MATKEY_ROUGHNESS_FACTOR), result.roughness);
    result.metallic =
        get_factor(metallic, find_float_property(material, AI_MATKEY_METALLIC_FACTOR), 0);
    result.emission =
        description.textures.contains(emission)
            ? Color{1, 1, 1}
            : clamp_to_radiance(
                  find_color_property(material, AI_MATKEY_COLOR_EMISSIVE).value_or(Vec3{}));
    // Exporters disagree on whether 0 is transparent or opaque, and an invisible material is rare.
    const float alpha = clamp_to_unit(find_float_property(material, AI_MATKEY_OPACITY).value_or(1));
    result.opacity = alpha > 0 ? alpha : 1;
    model.materials.push_back(std::move(description));
}

}  // namespace sunlit
