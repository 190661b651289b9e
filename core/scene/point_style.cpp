#include "core/scene/point_style.hpp"

#include <deque>
#include <format>
#include <map>
#include <ranges>
#include <sunlit/error.hpp>

#include "core/base/color.hpp"
#include "core/scene/validate_scene.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

using MeshPointer = std::shared_ptr<const Mesh>;

constexpr std::size_t vertices_per_task = 1 << 16;
constexpr int ramp_size = 256;

struct ScalarRange {
    double min = Bounds::infinity;
    double max = -Bounds::infinity;

    void grow(double value) {
        if (std::isfinite(value)) {
            min = std::min(min, value);
            max = std::max(max, value);
        }
    }
    /// From 0 at `min` to 1 at `max`; 0.5 if they are equal, and 0 for NaN.
    [[nodiscard]] double normalize(double value) const {
        const double fraction = max > min ? (value - min) / (max - min) : 0.5;
        return fraction > 0 ? std::min(fraction, 1.0) : 0;
    }
};

/// The range of a sample of values, without the `outlier_fraction` at each end.
template <class GetValue>
ScalarRange compute_trimmed_range(std::size_t count, double outlier_fraction,
                                  const GetValue& get_value) {
    const std::size_t sample_count = std::min<std::size_t>(count, 1 << 14);
    std::vector<double> values;
    for (std::size_t i = 0; i < sample_count; ++i) {
        if (const double value = get_value(i * count / sample_count); std::isfinite(value)) {
            values.push_back(value);
        }
    }
    std::ranges::sort(values);
    const auto outlier_count = std::size_t(double(values.size()) * outlier_fraction);
    return values.empty()
               ? ScalarRange{}
               : ScalarRange{values[outlier_count], values[values.size() - 1 - outlier_count]};
}

/// From blue through green to yellow, with rising lightness.
Rgba8 sample_height_ramp(double fraction) {
    constexpr std::array<Vec3, 5> stops{
        {{72, 44, 130}, {48, 104, 160}, {34, 158, 140}, {116, 204, 84}, {250, 228, 56}}};
    const double position = fraction * (stops.size() - 1);
    const std::size_t index = std::min(std::size_t(position), stops.size() - 2);
    const Vec3 color =
        stops[index] + (stops[index + 1] - stops[index]) * (position - double(index));
    return {std::uint8_t(color.x), std::uint8_t(color.y), std::uint8_t(color.z), 255};
}

Rgba8 get_class_color(std::uint8_t code) {
    constexpr std::array<std::uint32_t, 19> colors{
        0xb4b4b4,  // never classified
        0xc8c8c8,  // unclassified
        0xa87850,  // ground
        0xa0d060,  // low vegetation
        0x58b040,  // medium vegetation
        0x207830,  // high vegetation
        0xe04830,  // building
        0xe030e0,  // low noise
        0xf0e040,  // model key point
        0x3078e0,  // water
        0x8848a8,  // rail
        0x606068,  // road
        0xf0b8a0,  // overlap
        0xe8d878,  // guard wire
        0xf8c820,  // conductor
        0xf08820,  // transmission tower
        0x50d8d0,  // insulator
        0x8898d8,  // bridge deck
        0xa020a0,  // high noise
    };
    // User-defined classes get distinct colors from a multiplicative hash.
    const std::uint32_t color =
        code < colors.size() ? colors[code] : code * 0x9e3779b1U >> 8 | 0x303030;
    return {std::uint8_t(color >> 16), std::uint8_t(color >> 8), std::uint8_t(color), 255};
}

/// The objects whose geometry is a valid mesh or point cloud.
std::vector<Object*> list_mesh_objects(Scene& scene) {
    validate_objects(scene);
    std::vector<Object*> objects;
    for (Object& object : scene.objects) {
        if (std::holds_alternative<MeshPointer>(object.geometry)) {
            objects.push_back(&object);
        }
    }
    return objects;
}

const Mesh& get_point_mesh(const Object& object) { return *std::get<MeshPointer>(object.geometry); }

/// Replaces the cloud of `object` by one whose point i has the color `get_color(i)`.
template <class GetColor>
void set_point_colors(Object& object, const GetColor& get_color) {
    const Mesh& source = get_point_mesh(object);
    Mesh cloud{.name = source.name,
               .origin = source.origin,
               .positions = source.positions,
               .normals = source.normals,
               .point_radius = source.point_radius,
               .parts = source.parts,
               .point_shape = source.point_shape,
               .point_radii = source.point_radii};
    cloud.colors.resize(cloud.positions.size());
    parallel::for_chunks(cloud.colors.size(), vertices_per_task,
                         [&](std::size_t begin, std::size_t end) {
                             for (std::size_t i = begin; i < end; ++i) {
                                 cloud.colors[i] = get_color(i);
                             }
                         });
    object.geometry = std::make_shared<Mesh>(std::move(cloud));
    object.material.reset();
}

/// The point clouds that have an attribute. Throws Error if there are none.
template <class T>
std::vector<Object*> list_clouds_with(Scene& scene, Buffer<T> Mesh::* attribute,
                                      std::string_view name) {
    std::vector<Object*> objects = list_mesh_objects(scene);
    std::erase_if(objects, [&](const Object* object) {
        return !get_point_mesh(*object).triangles.empty() ||
               (get_point_mesh(*object).*attribute).empty();
    });
    if (objects.empty()) {
        throw Error(
            std::format("cannot color by {0}: the scene has no point cloud with {0} values", name));
    }
    return objects;
}

/// The height of a mesh's position p is `dot(gradient, p) + offset`.
struct HeightFunction {
    Vec3 gradient;
    double offset;

    HeightFunction(const Object& object, Up up) {
        const Vec3 axis = get_up_frame(up).y;
        const Transform& transform = object.transform;
        gradient = {dot(transform.x, axis), dot(transform.y, axis), dot(transform.z, axis)};
        offset = dot(transform.point(get_point_mesh(object).origin), axis);
    }
    [[nodiscard]] double evaluate(const Float3& position) const {
        return dot(gradient, to_vec3(position)) + offset;
    }
};

/// A mesh whose texture coordinate u is its height along one direction, and the range of u.
struct HeightMappedMesh {
    MeshPointer mesh;
    ScalarRange range;
};

HeightMappedMesh map_heights(const Mesh& source, Vec3 direction) {
    Mesh mesh = source;
    mesh.colors = {};
    mesh.materials = {};
    mesh.material_names = {};
    mesh.material_indices = {};
    mesh.uv_indices = {};
    mesh.secondary_uvs = {};
    mesh.uvs.resize(mesh.positions.size());
    for (auto&& [uv, position] : std::views::zip(mesh.uvs, mesh.positions)) {
        uv = {float(dot(direction, to_vec3(position))), 0};
    }
    ScalarRange range;
    for (const std::uint32_t vertex : mesh.triangles | std::views::join) {
        range.grow(mesh.uvs[vertex][0]);
    }
    return {std::make_shared<Mesh>(std::move(mesh)), range};
}

/// The instances of a mesh that have the same up direction share one copy of it.
class HeightMapper {
public:
    /// Past `max_direction_count` directions for a mesh, returns null.
    const HeightMappedMesh* find_or_map(const MeshPointer& mesh, Vec3 direction) {
        auto& copies = copies_[mesh];
        for (const auto& [other_direction, copy] : copies) {
            if (length(other_direction - direction) < 1e-4) {
                return &copy;
            }
        }
        return copies.size() < max_direction_count
                   ? &copies.emplace_back(direction, map_heights(*mesh, direction)).second
                   : nullptr;
    }

private:
    static constexpr std::size_t max_direction_count = 8;
    std::map<MeshPointer, std::deque<std::pair<Vec3, HeightMappedMesh>>> copies_;
};

/// A material that shows the ramp at `u * scale + offset`.
Material make_ramp_material(const std::shared_ptr<const Texture>& ramp, double scale,
                            double offset) {
    Material material = make_clay_material({1, 1, 1});
    material.texture = ramp;
    material.wrap = {Wrap::clamp, Wrap::clamp};
    material.maps = std::make_shared<MaterialMaps>(MaterialMaps{
        .color_mapping = {.u_axis = {float(scale), 0}, .offset = {float(offset), 0.5f}}});
    return material;
}

}  // namespace

void color_by_height(Scene& scene) {
    const std::vector<Object*> objects = list_mesh_objects(scene);
    HeightMapper mapper;
    ScalarRange range;
    // Null for a point cloud, and for an instance that gets the one color of its origin.
    std::vector<const HeightMappedMesh*> mapped_meshes(objects.size());
    for (auto&& [object, mapped] : std::views::zip(objects, mapped_meshes)) {
        const Mesh& mesh = get_point_mesh(*object);
        const HeightFunction height(*object, scene.up);
        const double scale = length(height.gradient);
        ScalarRange object_range{height.offset, height.offset};
        if (mesh.triangles.empty()) {
            object_range = compute_trimmed_range(mesh.positions.size(), 0.005, [&](std::size_t i) {
                return height.evaluate(mesh.positions[i]);
            });
        } else if (scale > 0) {
            mapped = mapper.find_or_map(std::get<MeshPointer>(object->geometry),
                                        height.gradient / scale);
        }
        if (mapped != nullptr) {
            object_range = {mapped->range.min * scale + height.offset,
                            mapped->range.max * scale + height.offset};
        }
        range.grow(object_range.min);
        range.grow(object_range.max);
    }

    const auto ramp = std::make_shared<Texture>(ramp_size, 1);
    for (int i = 0; i < ramp_size; ++i) {
        ramp->texels.push_back(sample_height_ramp((i + 0.5) / ramp_size));
    }
    const auto get_color = [&](double height) {
        return ramp->texels[std::min(int(range.normalize(height) * ramp_size), ramp_size - 1)];
    };
    for (const auto& [object, mapped] : std::views::zip(objects, mapped_meshes)) {
        const Mesh& mesh = get_point_mesh(*object);
        const HeightFunction height(*object, scene.up);
        if (mesh.triangles.empty()) {
            set_point_colors(*object, [&](std::size_t i) {
                return get_color(height.evaluate(mesh.positions[i]));
            });
        } else if (mapped != nullptr && range.max > range.min) {
            const double size = range.max - range.min;
            object->geometry = mapped->mesh;
            object->material = make_ramp_material(ramp, length(height.gradient) / size,
                                                  (height.offset - range.min) / size);
        } else {
            const Rgba8 color = get_color(height.offset);
            const auto& linear = get_srgb_decode_table();
            object->material =
                make_clay_material({linear[color[0]], linear[color[1]], linear[color[2]]});
        }
    }
}

void color_by_intensity(Scene& scene) {
    const std::vector<Object*> objects = list_clouds_with(scene, &Mesh::intensities, "intensity");
    ScalarRange range;
    for (const Object* const object : objects) {
        const Buffer<std::uint16_t>& intensities = get_point_mesh(*object).intensities;
        const ScalarRange object_range = compute_trimmed_range(
            intensities.size(), 0.02, [&](std::size_t i) { return intensities[i]; });
        range.grow(object_range.min);
        range.grow(object_range.max);
    }
    for (Object* const object : objects) {
        const Mesh& cloud = get_point_mesh(*object);
        set_point_colors(*object, [&](std::size_t i) {
            const auto level =
                std::uint8_t(std::lerp(32, 240, range.normalize(cloud.intensities[i])));
            return Rgba8{level, level, level, 255};
        });
    }
}

void color_by_classification(Scene& scene) {
    for (Object* const object : list_clouds_with(scene, &Mesh::classifications, "class")) {
        const Mesh& cloud = get_point_mesh(*object);
        set_point_colors(*object,
                         [&](std::size_t i) { return get_class_color(cloud.classifications[i]); });
    }
}

void set_point_style(Scene& scene, std::optional<double> radius, std::optional<PointShape> shape) {
    if (!radius && !shape) {
        return;
    }
    for (Object* const object : list_mesh_objects(scene)) {
        if (get_point_mesh(*object).triangles.empty()) {
            Mesh cloud = get_point_mesh(*object);
            const double scale = std::cbrt(std::abs(object->transform.determinant()));
            cloud.point_radius = radius && scale > 0 ? *radius / scale : cloud.point_radius;
            cloud.point_shape = shape.value_or(cloud.point_shape);
            object->geometry = std::make_shared<Mesh>(std::move(cloud));
        }
    }
}

}  // namespace sunlit
