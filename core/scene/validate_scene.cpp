#include "core/scene/validate_scene.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <set>
#include <sunlit/error.hpp>

#include "parallel/pool.hpp"

namespace sunlit {
namespace {

std::string get_mesh_name(const Mesh& mesh) { return mesh.name.empty() ? "mesh" : mesh.name; }

void check_size(const Mesh& mesh, const char* array, std::size_t size, std::size_t expected) {
    if (size != 0 && size != expected) {
        throw Error(std::format("{}: {} has {} entries; it needs {} or none", get_mesh_name(mesh),
                                array, size, expected));
    }
}

/// `indices` holds `per_triangle` entries for each triangle.
void check_indices(const Mesh& mesh, const char* target, const void* indices, std::size_t count,
                   std::size_t per_triangle, std::size_t available, bool optional) {
    const auto* const index = static_cast<const std::uint32_t*>(indices);
    // Adding 1 wraps no_index around to 0, so one comparison checks both.
    const std::uint32_t shift = optional ? 1 : 0;
    const auto limit = static_cast<std::uint32_t>(std::min(available, max_primitives) + shift);
    parallel::for_chunks(count * per_triangle, 1 << 18, [&](std::size_t begin, std::size_t end) {
        const auto is_bad = [=](std::uint32_t value) { return value + shift >= limit; };
        // A bad index sets a sign bit. With no early exit, and lanes that do not wait for each
        // other, this loop runs at the speed of memory.
        std::array<std::uint32_t, 16> signs{};
        std::size_t i = begin;
        for (; i + signs.size() <= end; i += signs.size()) {
            __builtin_prefetch(index + i + 512);
            for (std::size_t k = 0; k < signs.size(); ++k) {
                signs[k] |= (index[i + k] + shift) | (limit - 1 - shift - index[i + k]);
            }
        }
        if (std::ranges::max(signs) >> 31 != 0 || std::any_of(index + i, index + end, is_bad)) {
            const std::size_t offset = std::find_if(index + begin, index + end, is_bad) - index;
            throw Error(std::format("{}: triangle {} has {} index {}, but there are only {}",
                                    get_mesh_name(mesh), offset / per_triangle, target,
                                    index[offset], available));
        }
    });
}

void check_texture(const std::string& owner, const Texture* texture) {
    if (texture != nullptr &&
        (texture->width < 1 || texture->height < 1 ||
         texture->texels.size() != std::size_t(texture->width) * texture->height)) {
        throw Error(std::format("{}: a {}x{} texture has {} texels", owner, texture->width,
                                texture->height, texture->texels.size()));
    }
}

void check_material(const std::string& owner, const Material& material) {
    const MaterialMaps* const maps = material.maps.get();
    for (const float value :
         {material.color.r, material.color.g, material.color.b, material.alpha_cutoff,
          material.specular, material.roughness, material.metallic, material.opacity,
          material.transmission, material.emission.r, material.emission.g, material.emission.b,
          maps != nullptr ? maps->occlusion_strength : 0,
          maps != nullptr ? std::abs(maps->normal_scale) : 0}) {
        if (!(std::isfinite(value) && value >= 0)) {
            throw Error(
                std::format("{}: a material holds {}; use finite numbers from 0 up", owner, value));
        }
    }
    check_texture(owner, material.texture.get());
    if (maps == nullptr) {
        return;
    }
    for (const TextureMap* map :
         {&maps->opacity, &maps->metallic, &maps->roughness, &maps->transmission, &maps->emission,
          &maps->occlusion, &maps->normal}) {
        check_texture(owner, map->texture.get());
        if (map->channel > 3) {
            throw Error(std::format("{}: a texture map's channel = {} is outside [0, 3]", owner,
                                    map->channel));
        }
    }
}

}  // namespace

void validate_mesh(const Mesh& mesh) {
    const std::size_t vertices = mesh.positions.size();
    const std::size_t triangles = mesh.triangles.size();
    if (std::max(vertices, triangles) > max_primitives) {
        throw Error(std::format("{}: more than the limit of {} triangles or vertices",
                                get_mesh_name(mesh), max_primitives));
    }
    if (!is_finite(mesh.origin)) {
        throw Error(get_mesh_name(mesh) + ": the origin is not finite");
    }
    check_size(mesh, "colors", mesh.colors.size(), vertices);
    check_size(mesh, "secondary_uvs", mesh.secondary_uvs.size(), vertices);
    check_size(mesh, "point_radii", mesh.point_radii.size(), vertices);
    check_size(mesh, "intensities", mesh.intensities.size(), vertices);
    check_size(mesh, "classifications", mesh.classifications.size(), vertices);
    check_size(mesh, "normal_indices", mesh.normal_indices.size(), triangles);
    check_size(mesh, "uv_indices", mesh.uv_indices.size(), triangles);
    check_size(mesh, "material_indices", mesh.material_indices.size(), triangles);
    if (mesh.normal_indices.empty()) {
        check_size(mesh, "normals", mesh.normals.size(), vertices);
    }
    if (mesh.uv_indices.empty()) {
        check_size(mesh, "uvs", mesh.uvs.size(), vertices);
    }
    check_indices(mesh, "vertex", mesh.triangles.data(), triangles, 3, vertices, false);
    check_indices(mesh, "normal", mesh.normal_indices.data(), mesh.normal_indices.size(), 3,
                  mesh.normals.size(), true);
    check_indices(mesh, "uv", mesh.uv_indices.data(), mesh.uv_indices.size(), 3, mesh.uvs.size(),
                  true);
    check_indices(mesh, "material", mesh.material_indices.data(), mesh.material_indices.size(), 1,
                  mesh.materials.size(), true);
    if (!mesh.parts.empty() &&
        (mesh.parts.front().first_triangle != 0 || mesh.parts.back().first_triangle > triangles ||
         !std::ranges::is_sorted(mesh.parts, {}, &PartRange::first_triangle))) {
        throw Error(std::format("{}: parts must start at triangle 0 and rise to at most {}",
                                get_mesh_name(mesh), triangles));
    }
    for (const Material& material : mesh.materials) {
        check_material(get_mesh_name(mesh), material);
    }
}

void validate_objects(const Scene& scene) {
    std::set<const Mesh*> checked;
    for (const Object& object : scene.objects) {
        const auto get_name = [&] {
            return std::format("object {}", &object - scene.objects.data() + 1);
        };
        const Transform& t = object.transform;
        if (!is_finite(t.x) || !is_finite(t.y) || !is_finite(t.z) || !is_finite(t.translation)) {
            throw Error(get_name() + ": the transform is not finite");
        }
        if (object.material) {
            check_material(get_name(), *object.material);
        }
        if (const auto* mesh = std::get_if<std::shared_ptr<const Mesh>>(&object.geometry)) {
            if (*mesh == nullptr) {
                throw Error(get_name() + " has no geometry");
            }
            if (checked.insert(mesh->get()).second) {
                validate_mesh(**mesh);
            }
        }
    }
}

}  // namespace sunlit
