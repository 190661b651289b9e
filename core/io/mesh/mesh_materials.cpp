#include "core/io/mesh/mesh_materials.hpp"

#include <format>

namespace sunlit {
namespace {

constexpr std::string_view udim_placeholder = "<UDIM>";

/// The texture coordinates at the barycentric coordinates (b1, b2) of a triangle, if it has any.
std::optional<Float2> interpolate_uv(const Mesh& mesh, std::size_t triangle, float b1, float b2) {
    const Triangle& indices =
        (mesh.uv_indices.empty() ? mesh.triangles : mesh.uv_indices)[triangle];
    if (std::ranges::max(indices) >= mesh.uvs.size()) {
        return std::nullopt;
    }
    const Float2& a = mesh.uvs[indices[0]];
    const Float2& b = mesh.uvs[indices[1]];
    const Float2& c = mesh.uvs[indices[2]];
    const Float2 uv{a[0] + (b[0] - a[0]) * b1 + (c[0] - a[0]) * b2,
                    a[1] + (b[1] - a[1]) * b1 + (c[1] - a[1]) * b2};
    return std::isfinite(uv[0] + uv[1]) ? std::optional(uv) : std::nullopt;
}

/// Tiles count from the bottom left, in rows of 10.
int get_udim_tile(const Mesh& mesh, std::size_t triangle) {
    const Float2 uv = interpolate_uv(mesh, triangle, 1.0f / 3, 1.0f / 3).value_or(Float2{0, 1});
    return 1001 + static_cast<int>(std::clamp(uv[0], 0.0f, 9.0f)) +
           10 * static_cast<int>(std::clamp(1 - uv[1], 0.0f, 99.0f));
}

bool has_udim_texture(const MaterialDescription& description) {
    return std::ranges::any_of(description.textures, [](const auto& entry) {
        return entry.second.image.name.contains(udim_placeholder);
    });
}

MaterialDescription select_udim_tile(MaterialDescription description, int tile) {
    for (auto& [slot, reference] : description.textures) {
        std::string& name = reference.image.name;
        if (const std::size_t offset = name.find(udim_placeholder); offset != std::string::npos) {
            name.replace(offset, udim_placeholder.size(), std::to_string(tile));
        }
    }
    return description;
}

std::uint8_t sample_alpha(const Material& material, Float2 uv) {
    const UvMapping mapping = material.maps ? material.maps->color_mapping : UvMapping{};
    const auto get_texel_index = [&](int axis, std::size_t size) {
        const float value =
            mapping.u_axis[axis] * uv[0] + mapping.v_axis[axis] * uv[1] + mapping.offset[axis];
        const float wrapped =
            clamp_to_unit(material.wrap[axis] == Wrap::clamp ? value : value - std::floor(value));
        return std::min(size - 1, static_cast<std::size_t>(wrapped * static_cast<float>(size)));
    };
    const Texture& texture = *material.texture;
    return texture.texels[get_texel_index(1, texture.height) * texture.width +
                          get_texel_index(0, texture.width)][3];
}

}  // namespace

void split_udim_materials(std::vector<MaterialDescription>& descriptions, Mesh& mesh) {
    std::vector<bool> is_tiled(descriptions.size());
    std::ranges::transform(descriptions, is_tiled.begin(), has_udim_texture);
    if (!std::ranges::contains(is_tiled, true)) {
        return;
    }
    mesh.material_indices.resize(mesh.triangles.size(), 0);
    std::vector<MaterialDescription> result;
    std::map<std::pair<std::uint32_t, int>, std::uint32_t> result_indices;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        std::uint32_t& index = mesh.material_indices[triangle];
        if (index == no_index) {
            continue;
        }
        const int tile = is_tiled[index] ? get_udim_tile(mesh, triangle) : 0;
        const auto [entry, is_new] = result_indices.try_emplace({index, tile}, result.size());
        if (is_new) {
            result.push_back(select_udim_tile(descriptions[index], tile));
        }
        index = entry->second;
    }
    descriptions = std::move(result);
}

void detect_alpha_masks(Mesh& mesh) {
    const auto is_candidate = [](const Material& material) {
        return material.texture && material.alpha_cutoff == 0 && !material.is_blended &&
               material.opacity == 1;
    };
    if (std::ranges::none_of(mesh.materials, is_candidate)) {
        return;
    }
    struct SampleCounts {
        std::size_t total = 0;
        std::size_t transparent = 0;
        std::size_t opaque = 0;
    };
    std::vector<SampleCounts> counts(mesh.materials.size());
    constexpr std::size_t max_sampled_triangles = 1 << 14;
    const std::size_t stride = mesh.triangles.size() / max_sampled_triangles + 1;
    const int samples_per_triangle = mesh.triangles.size() < 1024 ? 32 : 2;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); triangle += stride) {
        const std::uint32_t index =
            mesh.material_indices.empty() ? 0 : mesh.material_indices[triangle];
        for (int i = 0;
             i < samples_per_triangle && index != no_index && is_candidate(mesh.materials[index]);
             ++i) {
            // The R2 low-discrepancy sequence, folded into the triangle.
            const auto sequence_index = static_cast<double>(counts[index].total + 1);
            const auto b1 = static_cast<float>(std::fmod(sequence_index * 0.7548776662, 1));
            const auto b2 = static_cast<float>(std::fmod(sequence_index * 0.5698402910, 1));
            if (const auto uv = b1 + b2 > 1 ? interpolate_uv(mesh, triangle, 1 - b1, 1 - b2)
                                            : interpolate_uv(mesh, triangle, b1, b2)) {
                const std::uint8_t alpha = sample_alpha(mesh.materials[index], *uv);
                ++counts[index].total;
                counts[index].transparent += alpha < 16 ? 1 : 0;
                counts[index].opaque += alpha >= 240 ? 1 : 0;
            }
        }
    }
    for (std::size_t index = 0; index < counts.size(); ++index) {
        const auto [total, transparent, opaque] = counts[index];
        // An alpha channel that is mostly intermediate holds something else, such as gloss.
        if (transparent > total / 32 && opaque > 0 && transparent + opaque > total * 2 / 3) {
            mesh.materials[index].alpha_cutoff = 0.5f;
        }
    }
}

void drop_unused_uvs(Mesh& mesh) {
    if (std::ranges::none_of(mesh.materials, [](const Material& material) {
            return material.texture || material.maps;
        })) {
        mesh.uvs = Buffer<Float2>();
        mesh.uv_indices = Buffer<Triangle>();
        mesh.secondary_uvs = Buffer<Float2>();
    }
}

}  // namespace sunlit
