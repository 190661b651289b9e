#include "core/material/material_table.hpp"

#include <algorithm>
#include <ranges>

#include "core/abi/environment_view.hpp"

namespace sunlit {
namespace {

using kernel::MaterialRecord;
using kernel::TextureEncoding;

/// A slate blue stands out from a white page, and has room for both highlights and shade.
const Material default_material{.color = {0.36f, 0.47f, 0.62f}};
const Material vertex_color_material{.color = {1, 1, 1}, .specular = 0.2f};

template <class T>
const T* get_data_or_null(const Buffer<T>& values) {
    return values.empty() ? nullptr : values.data();
}

bool uses_alpha(const Material& material) {
    return material.alpha_cutoff > 0 || material.is_blended;
}

float find_min_vertex_alpha(const Mesh& mesh) {
    if (mesh.colors.empty() || std::ranges::none_of(mesh.materials, uses_alpha)) {
        return 1;
    }
    return std::ranges::min(mesh.colors | std::views::elements<3>) / 255.0f;
}

/// Whether all triangles have one constant, opaque material.
bool is_uniform(std::span<const kernel::InstanceRecord> instances) {
    const MaterialSample& first = instances.front().materials->base;
    return std::ranges::all_of(instances, [&](const kernel::InstanceRecord& instance) {
        const MaterialRecord& record = *instance.materials;
        return instance.last_material == 0 && instance.colors == nullptr && record.is_opaque &&
               record.color.levels == nullptr && record.maps == nullptr && record.base == first;
    });
}

}  // namespace

bool is_glossy(const Material& material) {
    const bool has_roughness_map = material.maps && material.maps->roughness.texture;
    return !material.is_unlit &&
           (material.metallic > 0 || material.transmission > 0 ||
            (material.specular > 0 &&
             (material.roughness < kernel::max_glossy_roughness || has_roughness_map)));
}

MaterialTable::MaterialTable(const std::vector<MeshInstance>& instances) {
    // Instance records point into this vector, so it must not grow.
    override_records_.reserve(std::ranges::count_if(
        instances, [](const MeshInstance& instance) { return instance.material.has_value(); }));
    instance_records_.reserve(instances.size());
    for (const MeshInstance& instance : instances) {
        const Mesh& mesh = *instance.mesh;
        std::span<const MaterialRecord> records;
        if (instance.material) {
            records = {&override_records_.emplace_back(make_record(*instance.material, 1)), 1};
        } else {
            const auto [entry, is_new] = mesh_records_.try_emplace(&mesh);
            if (is_new) {
                entry->second = make_mesh_records(mesh);
            }
            records = entry->second;
        }
        instance_records_.push_back(
            {.materials = records.data(),
             .last_material = static_cast<std::uint32_t>(records.size() - 1),
             .material_indices = mesh.material_indices.data(),
             .triangles = mesh.triangles.data(),
             .uv_indices = (mesh.uv_indices.empty() ? mesh.triangles : mesh.uv_indices).data(),
             .uvs = get_data_or_null(mesh.uvs),
             .secondary_uvs = get_data_or_null(mesh.secondary_uvs),
             .colors = instance.material ? nullptr : get_data_or_null(mesh.colors)});
        view_.has_mirrored |= instance.transform.determinant() < 0;
    }
    const kernel::InstanceRecord& first = instance_records_.front();
    view_.instances = instance_records_.data();
    view_.uniform = is_uniform(instance_records_) ? &first.materials->base : nullptr;
    view_.resolves_ties = view_.uniform == nullptr || view_.has_single_sided;
}

MaterialTable::Records MaterialTable::make_mesh_records(const Mesh& mesh) {
    const float min_vertex_alpha = find_min_vertex_alpha(mesh);
    if (mesh.material_indices.empty() && !mesh.materials.empty()) {
        return {make_record(mesh.materials.front(), min_vertex_alpha)};
    }
    Records records;
    for (const Material& material : mesh.materials) {
        records.push_back(make_record(material, min_vertex_alpha));
    }
    records.push_back(
        make_record(mesh.colors.empty() ? default_material : vertex_color_material, 1));
    return records;
}

MaterialRecord MaterialTable::make_record(const Material& material, float min_vertex_alpha) {
    const MaterialMaps* const maps = material.maps.get();
    const TextureEncoding encoding =
        uses_alpha(material) ? TextureEncoding::srgb_with_alpha : TextureEncoding::srgb;
    MaterialRecord record{
        .base = make_material_sample(material),
        .opacity = std::min(material.opacity, 1.0f),
        .alpha_cutoff = material.alpha_cutoff,
        .transmission = std::min(material.transmission, 1.0f),
        .uses_alpha = uses_alpha(material),
        .is_single_sided = material.is_single_sided,
        .color = make_texture_record({material.texture, material.wrap, material.filter, 0,
                                      maps != nullptr ? maps->color_mapping : UvMapping{}},
                                     encoding),
        .maps = maps != nullptr ? &get_map_records(*maps) : nullptr};

    float min_alpha = record.opacity;
    if (record.uses_alpha) {
        min_alpha *= min_vertex_alpha;
        min_alpha *= material.texture ? get_mipmap(*material.texture, encoding).get_minimum(3) : 1;
    }
    if (maps != nullptr && maps->opacity.texture) {
        min_alpha *= get_mipmap(*maps->opacity.texture, TextureEncoding::linear)
                         .get_minimum(maps->opacity.channel);
    }
    const bool is_mask = record.alpha_cutoff > 0;
    const bool is_translucent = record.transmission > 0 || (!is_mask && min_alpha < 1);
    record.is_opaque = !is_translucent && !(is_mask && min_alpha < record.alpha_cutoff);
    view_.has_glossy |= is_glossy(material);
    view_.has_filter |= !record.is_opaque;
    view_.has_translucency |= is_translucent;
    view_.has_single_sided |= record.is_single_sided;
    return record;
}

const kernel::MapRecords& MaterialTable::get_map_records(const MaterialMaps& maps) {
    const auto [entry, is_new] = map_records_.try_emplace(&maps);
    if (is_new) {
        using enum TextureEncoding;
        entry->second = {.opacity = make_texture_record(maps.opacity, linear),
                         .metallic = make_texture_record(maps.metallic, linear),
                         .roughness = make_texture_record(maps.roughness, linear),
                         .transmission = make_texture_record(maps.transmission, linear),
                         .emission = make_texture_record(maps.emission, srgb),
                         .occlusion = make_texture_record(maps.occlusion, linear),
                         .normal = make_texture_record(maps.normal, linear),
                         .occlusion_strength = std::min(maps.occlusion_strength, 1.0f),
                         .normal_scale = maps.normal_scale};
    }
    return entry->second;
}

const Mipmap& MaterialTable::get_mipmap(const Texture& texture, TextureEncoding encoding) {
    return mipmaps_.try_emplace({&texture, encoding}, texture, encoding).first->second;
}

kernel::TextureRecord MaterialTable::make_texture_record(const TextureMap& map,
                                                         TextureEncoding encoding) {
    if (!map.texture) {
        return {};
    }
    const std::span levels = get_mipmap(*map.texture, encoding).get_levels();
    return {
        levels.data(), static_cast<int>(levels.size()), map.wrap, map.filter, map.channel, encoding,
        map.mapping};
}

}  // namespace sunlit
