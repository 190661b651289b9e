#include "core/io/mesh/gltf/materials.hpp"

#include <format>

#include "core/io/mesh/material_description.hpp"

namespace sunlit::gltf {
namespace {

Wrap convert_wrap_mode(const Json& mode) {
    constexpr double gl_clamp_to_edge = 33071;
    constexpr double gl_mirrored_repeat = 33648;
    return mode.get_number(0) == gl_clamp_to_edge     ? Wrap::clamp
           : mode.get_number(0) == gl_mirrored_repeat ? Wrap::mirror
                                                      : Wrap::repeat;
}

float get_finite_float(const Json& value, double default_value) {
    return static_cast<float>(std::clamp(value.get_number(default_value), -1e18, 1e18));
}

UvMapping convert_texture_transform(const Json& transform) {
    const float angle = get_finite_float(transform["rotation"], 0);
    const float u_scale = get_finite_float(transform["scale"][0], 1);
    const float v_scale = get_finite_float(transform["scale"][1], 1);
    return {
        {std::cos(angle) * u_scale, -std::sin(angle) * u_scale},
        {std::sin(angle) * v_scale, std::cos(angle) * v_scale},
        {get_finite_float(transform["offset"][0], 0), get_finite_float(transform["offset"][1], 0)}};
}

class MaterialParser {
public:
    MaterialParser(Document& document, MaterialDescription& description,
                   std::vector<std::size_t>& uv_sets)
        : document_(document),
          description_(description),
          material_(description.material),
          uv_sets_(uv_sets) {}

    void parse(const Json& source) {
        const Json& extensions = source["extensions"];
        const Json& glossy = extensions["KHR_materials_pbrSpecularGlossiness"];
        const Json& pbr = source["pbrMetallicRoughness"];
        const Json& color = glossy.is_null() ? pbr["baseColorFactor"] : glossy["diffuseFactor"];
        material_.color = clamp_to_unit(color.get_vector({1, 1, 1}));
        add_texture(TextureSlot::color,
                    glossy.is_null() ? pbr["baseColorTexture"] : glossy["diffuseTexture"]);
        parse_alpha_mode(source, clamp_to_unit(color[3].get_number(1)));
        material_.is_single_sided = !source["doubleSided"].get_bool(false);
        material_.is_unlit = !extensions["KHR_materials_unlit"].is_null();
        if (material_.is_unlit) {
            return;
        }
        if (glossy.is_null()) {
            parse_metallic_roughness(pbr, extensions);
            parse_transmission(extensions);
        } else {
            description_.specular_glossiness = {
                clamp_to_unit(glossy["specularFactor"].get_vector({1, 1, 1})),
                clamp_to_unit(glossy["glossinessFactor"].get_number(1))};
            add_texture(TextureSlot::specular_glossiness, glossy["specularGlossinessTexture"]);
        }
        add_texture(TextureSlot::normal, source["normalTexture"]);
        description_.normal_scale = get_finite_float(source["normalTexture"]["scale"], 1);
        add_texture(TextureSlot::occlusion, source["occlusionTexture"]);
        description_.occlusion_strength =
            clamp_to_unit(source["occlusionTexture"]["strength"].get_number(1));
        material_.emission = clamp_to_radiance(
            source["emissiveFactor"].get_vector({}) *
            extensions["KHR_materials_emissive_strength"]["emissiveStrength"].get_number(1));
        if (material_.emission != Color{}) {
            add_texture(TextureSlot::emission, source["emissiveTexture"]);
        }
    }

private:
    void parse_alpha_mode(const Json& source, float alpha) {
        const std::string_view mode = source["alphaMode"].get_string();
        material_.is_blended = mode == "BLEND";
        if (mode == "MASK") {
            material_.alpha_cutoff = std::max(0.0f, get_finite_float(source["alphaCutoff"], 0.5));
        }
        material_.opacity = material_.is_blended || material_.alpha_cutoff > 0 ? alpha : 1;
    }

    void parse_metallic_roughness(const Json& pbr, const Json& extensions) {
        material_.metallic = clamp_to_unit(pbr["metallicFactor"].get_number(1));
        material_.roughness = clamp_to_unit(pbr["roughnessFactor"].get_number(1));
        add_texture(TextureSlot::roughness, pbr["metallicRoughnessTexture"], 1);
        if (material_.metallic > 0) {
            add_texture(TextureSlot::metallic, pbr["metallicRoughnessTexture"], 2);
        }
        const double ior = extensions["KHR_materials_ior"]["ior"].get_number(1.5);
        const Json& specular = extensions["KHR_materials_specular"];
        const Vec3 tint = specular["specularColorFactor"].get_vector({1, 1, 1});
        const double reflectance = std::pow((ior - 1) / (ior + 1), 2) * (tint.x + tint.y + tint.z) /
                                   3 * specular["specularFactor"].get_number(1);
        material_.specular = clamp_to_unit(reflectance / 0.08);
    }

    void parse_transmission(const Json& extensions) {
        const Json& transmission = extensions["KHR_materials_transmission"];
        material_.transmission = clamp_to_unit(transmission["transmissionFactor"].get_number(0));
        if (material_.transmission == 0) {
            return;
        }
        add_texture(TextureSlot::transmission, transmission["transmissionTexture"]);
        // A volume's absorption becomes a tint. A path through it is about half its full thickness.
        const Json& volume = extensions["KHR_materials_volume"];
        const double depth = volume["thicknessFactor"].get_number(0) *
                             (volume["thicknessTexture"].is_null() ? 1 : 0.5) /
                             volume["attenuationDistance"].get_number(HUGE_VAL);
        const Vec3 attenuation = volume["attenuationColor"].get_vector({1, 1, 1});
        const auto attenuate = [&](int channel) {
            return material_.color[channel] *
                   std::pow(attenuation[channel], depth > 0 ? std::min(depth, 2.0) : 0);
        };
        material_.color = clamp_to_unit(Vec3{attenuate(0), attenuate(1), attenuate(2)});
    }

    void add_texture(TextureSlot slot, const Json& reference, std::uint8_t channel = 0) {
        const std::optional<std::size_t> index = reference["index"].find_integer();
        if (!index) {
            return;
        }
        const Json& texture = document_.get_item("textures", *index, "texture");
        const std::optional<std::size_t> image = texture["source"].find_integer().or_else(
            [&] { return texture["extensions"]["EXT_texture_webp"]["source"].find_integer(); });
        if (!image) {
            // The factors of these slots are meaningless without their maps.
            material_.metallic = slot == TextureSlot::metallic ? 0 : material_.metallic;
            material_.emission = slot == TextureSlot::emission ? Color{} : material_.emission;
            return;
        }
        const Json& transform = reference["extensions"]["KHR_texture_transform"];
        TextureMap map{.channel = channel, .mapping = convert_texture_transform(transform)};
        if (const std::optional<std::size_t> sampler_index = texture["sampler"].find_integer()) {
            constexpr double gl_nearest = 9728;
            const Json& sampler = document_.get_item("samplers", *sampler_index, "sampler");
            map.wrap = {convert_wrap_mode(sampler["wrapS"]), convert_wrap_mode(sampler["wrapT"])};
            map.filter =
                sampler["magFilter"].get_number(0) == gl_nearest ? Filter::nearest : Filter::linear;
        }
        const std::size_t uv_set = transform["texCoord"].find_integer().value_or(
            reference["texCoord"].find_integer().value_or(0));
        if (!std::ranges::contains(uv_sets_, uv_set)) {
            if (uv_sets_.size() == 2) {
                document_.get_resources().warn(
                    "a material uses more than 2 sets of texture coordinates; the other textures "
                    "are skipped");
                return;
            }
            uv_sets_.push_back(uv_set);
        }
        map.mapping.uses_secondary_uvs = uv_set != uv_sets_[0];
        description_.textures[slot] = {document_.get_image(*image), map};
    }

    Document& document_;
    MaterialDescription& description_;
    Material& material_;
    std::vector<std::size_t>& uv_sets_;
};

}  // namespace

std::map<std::size_t, PrimitiveMaterial> read_materials(Document& document,
                                                        const std::set<std::size_t>& indices) {
    std::map<std::size_t, PrimitiveMaterial> result;
    std::vector<MaterialDescription> descriptions;
    for (const std::size_t index : indices) {
        const Json& source = document.get_item("materials", index, "material");
        const std::string_view name = source["name"].get_string();
        result[index].name = name.empty() ? std::format("material {}", index) : name;
        MaterialParser(document, descriptions.emplace_back(), result[index].uv_sets).parse(source);
    }
    const std::vector<Material> materials = build_materials(descriptions, document.get_resources());
    for (auto material = materials.begin(); auto& [index, entry] : result) {
        entry.material = *material++;
    }
    return result;
}

}  // namespace sunlit::gltf
