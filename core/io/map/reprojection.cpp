#include "core/io/map/reprojection.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/bounds.hpp"
#include "core/io/map/gdal_interface.hpp"
#include "core/io/map/map_frame.hpp"
#include "core/scene/validate_field.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

constexpr int lattice_cell_count = 64;
constexpr int lattice_side = lattice_cell_count + 1;

bool needs_proj(const std::string& source_crs, const std::string& target_crs) {
    const auto has_ellipsoid = [](const std::string& crs) {
        return !crs.empty() && gdal::load_functions().describe_crs(crs).has_ellipsoid;
    };
    return source_crs != target_crs && has_ellipsoid(source_crs) && has_ellipsoid(target_crs);
}

/// The transform between two spaces if their map coordinates are the same.
Transform compose_spaces(const MapSpace& source, const MapSpace& target) {
    return invert_transform(target.to_map) * source.to_map;
}

/// A value is a hole if the nearest sample is; the other holes are left out of the mean.
float interpolate_height(const HeightGrid& grid, Vec3 position) {
    const std::optional<BilinearTaps> taps = find_bilinear_taps(position, grid.columns, grid.rows);
    float sum = 0;
    float weight_sum = 0;
    for (int tap = 0; taps && tap < 4; ++tap) {
        if (const float value = grid.values[taps->indices[tap]]; std::isfinite(value)) {
            sum += value * taps->weights[tap];
            weight_sum += taps->weights[tap];
        }
    }
    return weight_sum >= 0.5f ? sum / weight_sum : std::numeric_limits<float>::quiet_NaN();
}

/// From (column, row, 0) to the scene, for a resampled grid that `grid_to_scene` approximates.
Transform choose_lattice(const Transform& grid_to_scene,
                         const std::optional<Transform>& preferred) {
    const auto get_cell_size = [](const Transform& t) {
        return std::sqrt(length(cross(t.x, t.y)));
    };
    const double size = get_cell_size(grid_to_scene);
    if (preferred && std::abs(std::log2(get_cell_size(*preferred) / size)) < 0.6) {
        return {.x = preferred->x, .y = preferred->y, .translation = preferred->translation};
    }
    return {.x = {size, 0, 0}, .y = {0, -size, 0}, .translation = grid_to_scene.translation};
}

void reproject_height_map(Object& object, const Georeference& source, const Georeference& target,
                          const std::optional<Transform>& preferred_lattice) {
    HeightMap& map = *find_height_map(object);
    const HeightGrid& grid = *map.grid;
    Transform grid_to_source = get_grid_to_scene(map, object.transform, Up::z);
    grid_to_source.z = {0, 0, 1};
    const MapSpace grid_space = make_map_space(source, grid_to_source);
    const Bounds area = get_pixel_area(grid.columns, grid.rows);
    const Reprojection to_scene(grid_space, make_map_space(target), area);

    // Two definitions of one CRS move no sample.
    const Transform unprojected = compose_spaces(grid_space, make_map_space(target));
    const auto is_unmoved = [&](Vec3 point) {
        return length(to_scene.transform_point(point) - unprojected.point(point)) <
               1e-3 * length(unprojected.x);
    };
    if (is_unmoved(area.lower) && is_unmoved(area.upper) && is_unmoved(area.corner(1))) {
        object.transform =
            compose_spaces(make_map_space(source), make_map_space(target)) * object.transform;
        return;
    }

    Transform lattice = choose_lattice(to_scene.get_affine(), preferred_lattice);
    const Bounds range =
        Reprojection(grid_space, make_map_space(target, lattice), area).get_target_bounds();
    const Vec3 first{std::ceil(range.lower.x), std::ceil(range.lower.y), 0};
    const auto count_samples = [](double extent) {
        return int(std::clamp(std::floor(extent) + 1, 2.0, 1e9));
    };
    HeightGrid resampled{count_samples(range.upper.x - first.x),
                         count_samples(range.upper.y - first.y)};
    validate_height_map_size("the reprojected height map", resampled.columns, resampled.rows);
    lattice.translation = lattice.point(first);
    const Reprojection to_grid(make_map_space(target, lattice), grid_space,
                               get_pixel_area(resampled.columns, resampled.rows));
    resampled.values.resize(std::size_t(resampled.columns) * resampled.rows);
    parallel::for_each(resampled.rows, [&](std::size_t row) {
        for (int column = 0; column < resampled.columns; ++column) {
            resampled.values[row * resampled.columns + column] =
                interpolate_height(grid, to_grid.transform_point({double(column), double(row), 0}));
        }
    });
    map.height_scale *= object.transform.z.z * to_scene.get_affine().z.z;
    map.cell_width = length(lattice.x);
    map.cell_depth = length(lattice.y);
    map.grid = std::make_shared<const HeightGrid>(std::move(resampled));
    map.drape.reset();
    object.transform = {.x = lattice.x / map.cell_width,
                        .y = -lattice.y / map.cell_depth,
                        .translation = {lattice.translation.x, lattice.translation.y,
                                        to_scene.get_affine().translation.z}};
}

void reproject_object(Object& object, const Georeference& source, const Georeference& target) {
    constexpr double tolerance_metres = 1e-3;
    Scene alone{.up = Up::z};
    alone.objects.push_back(object);
    const Bounds bounds = summarize(alone).bounds;
    if (bounds.empty()) {
        return;
    }
    const Reprojection reprojection(make_map_space(source), make_map_space(target), bounds);
    const Transform original = object.transform;
    object.transform = reprojection.get_affine() * original;
    auto* const shared = std::get_if<std::shared_ptr<const Mesh>>(&object.geometry);
    if (shared == nullptr ||
        reprojection.get_affine_error() * target.metres_per_unit < tolerance_metres) {
        return;
    }
    // The vertices take only what the affine transform misses, so the normals stay valid.
    auto mesh = std::make_shared<Mesh>(**shared);
    const Transform to_mesh = invert_transform(object.transform);
    const Vec3 original_origin = std::exchange(
        mesh->origin, to_mesh.point(reprojection.get_affine().point(bounds.centre())));
    parallel::for_chunks(mesh->positions.size(), 1 << 15, [&](std::size_t begin, std::size_t end) {
        for (Float3& position : std::span(mesh->positions).subspan(begin, end - begin)) {
            const Vec3 point = original.point(to_vec3(position) + original_origin);
            position = to_float3(to_mesh.point(reprojection.transform_point(point)) - mesh->origin);
        }
    });
    *shared = std::move(mesh);
}

}  // namespace

Reprojection::Reprojection(const MapSpace& source, const MapSpace& target,
                           const Bounds& source_bounds)
    : lower_{source_bounds.lower.x, source_bounds.lower.y, 0},
      step_{std::max(source_bounds.size().x, 1.0) / lattice_cell_count,
            std::max(source_bounds.size().y, 1.0) / lattice_cell_count, 0},
      affine_(compose_spaces(source, target)),
      target_bounds_(transform_bounds(source_bounds, affine_)) {
    if (!needs_proj(source.crs, target.crs)) {
        return;
    }
    const auto get_lattice_point = [&](int index) {
        const auto [row, column] = std::div(index, lattice_side);
        return lower_ + Vec3{column * step_.x, row * step_.y, 0};
    };
    std::vector<Vec3> images(std::size_t{lattice_side} * lattice_side);
    for (int index = 0; index < std::ssize(images); ++index) {
        images[index] = source.to_map.point(get_lattice_point(index));
    }
    gdal::load_functions().transform_points(source.crs, target.crs, images);
    const Transform to_target =
        invert_transform(target.to_map) *
        Transform{.z = {0, 0, source.metres_per_unit / target.metres_per_unit}};
    for (Vec3& image : images) {
        image = to_target.point(image);
    }

    constexpr int center = lattice_side * lattice_side / 2;
    affine_ = {.x = (images[center + 1] - images[center - 1]) / (2 * step_.x),
               .y = (images[center + lattice_side] - images[center - lattice_side]) / (2 * step_.y),
               .z = to_target.vector(source.to_map.z)};
    affine_.translation = images[center] - affine_.vector(get_lattice_point(center));
    if (!std::isnormal(affine_.determinant())) {
        throw Error("it lies outside the domain of the scene's CRS");
    }
    target_bounds_ = {};
    for (int index = 0; index < std::ssize(images); ++index) {
        residuals_.push_back(images[index] - affine_.point(get_lattice_point(index)));
        if (is_finite(images[index])) {
            target_bounds_.grow(images[index]);
            affine_error_ = std::max(affine_error_, length(residuals_.back()));
        }
    }
}

Vec3 Reprojection::transform_point(Vec3 point) const {
    if (residuals_.empty() || !is_finite(point)) {
        return affine_.point(point);
    }
    const double u = (point.x - lower_.x) / step_.x;
    const double v = (point.y - lower_.y) / step_.y;
    const int column = int(std::clamp(u, 0.0, lattice_cell_count - 1.0));
    const int row = int(std::clamp(v, 0.0, lattice_cell_count - 1.0));
    const auto interpolate_row = [&](int lattice_row) {
        const Vec3* const left = &residuals_[lattice_row * lattice_side + column];
        return left[0] + (left[1] - left[0]) * (u - column);
    };
    const Vec3 upper = interpolate_row(row);
    return affine_.point(point) + upper + (interpolate_row(row + 1) - upper) * (v - row);
}

std::optional<BilinearTaps> find_bilinear_taps(Vec3 position, int column_count, int row_count) {
    const Bounds area = get_pixel_area(column_count, row_count);
    if (!(position.x >= area.lower.x && position.x <= area.upper.x && position.y >= area.lower.y &&
          position.y <= area.upper.y)) {
        return std::nullopt;
    }
    const double x = std::clamp(position.x, 0.0, column_count - 1.0);
    const double y = std::clamp(position.y, 0.0, row_count - 1.0);
    const auto u = float(x - std::floor(x));
    const auto v = float(y - std::floor(y));
    const std::size_t first = std::size_t(y) * column_count + std::size_t(x);
    const std::size_t right = u > 0 ? 1 : 0;
    const std::size_t down = v > 0 ? column_count : 0;
    return BilinearTaps{{first, first + right, first + down, first + down + right},
                        {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v}};
}

void reproject_scene(Scene& scene, const Georeference& target,
                     const std::optional<Transform>& preferred_grid_to_scene) {
    const Georeference& source = scene.georeference.value();
    for (Object& object : scene.objects) {
        if (!needs_proj(source.crs, target.crs)) {
            object.transform =
                compose_spaces(make_map_space(source), make_map_space(target)) * object.transform;
        } else if (find_height_map(object) != nullptr) {
            reproject_height_map(object, source, target, preferred_grid_to_scene);
        } else {
            reproject_object(object, source, target);
        }
    }
    scene.georeference = target;
}

}  // namespace sunlit
