#include "core/io/raster/height_map_reader.hpp"

#include <algorithm>
#include <format>

#include "core/base/text.hpp"
#include "core/io/map/gdal_interface.hpp"
#include "core/io/map/map_frame.hpp"
#include "core/io/raster/raster.hpp"
#include "core/scene/validate_field.hpp"
#include "core/scene/value_range.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// The relief of a raster with no position, as a fraction of its longer side.
constexpr double default_relief = 0.12;

/// Selects the reader by content, since elevation files are often renamed.
HeightRaster read_heights(const InputFile& source, const WarningHandler& warn) {
    if (source.size() == 0) {
        source.fail("the file is empty");
    }
    HeightRaster raster = source.excerpt(0, 4) == "\x89PNG" ? read_png_heights(source, warn)
                                                            : read_gdal_heights(source, warn);
    if (raster.is_rgb_elevation && !raster.pixel_to_map) {
        raster.pixel_to_map = locate_web_tile(source.path(), raster.grid);
        raster.crs = raster.pixel_to_map ? "EPSG:3857" : "";
    }
    return raster;
}

/// Conversions often lose or change the declared no-data value. A customary one that lies far below
/// every other sample can only be that. Returns whether `minimum` was.
bool mark_customary_holes(HeightGrid& grid, float minimum) {
    constexpr std::array customary{-9999.0f, -32767.0f, -32768.0f, -99999.0f, -999999.0f};
    const auto is_near = [&](float value) {
        return value > minimum && value < minimum * 0.9f &&
               (minimum > -32767 || !std::ranges::contains(customary, value));
    };
    if (!std::ranges::contains(customary, minimum) || std::ranges::any_of(grid.values, is_near)) {
        return false;
    }
    std::ranges::replace(grid.values, minimum, std::numeric_limits<float>::quiet_NaN());
    return true;
}

std::string select_crs(const HeightRaster& raster, const Transform& pixel_to_map, Vec3 center,
                       const LoadOptions& options) {
    const std::string default_crs = options.crs == no_crs ? "" : options.crs;
    const bool names_crs =
        !raster.crs.empty() &&
        (default_crs.empty() || gdal::load_functions().describe_crs(raster.crs).has_ellipsoid);
    if (names_crs) {
        return raster.crs;
    }
    const bool looks_like_degrees =
        length(pixel_to_map.x) < 0.02 && std::abs(center.x) <= 360 && std::abs(center.y) <= 90;
    return default_crs.empty() && looks_like_degrees ? "EPSG:4326" : default_crs;
}

void reverse_columns(HeightGrid& grid, Transform& pixel_to_map) {
    parallel::for_each(grid.rows, [&](std::size_t row) {
        std::ranges::reverse(std::span(grid.values).subspan(row * grid.columns, grid.columns));
    });
    pixel_to_map =
        pixel_to_map * Transform{.x = {-1, 0, 0}, .translation = {double(grid.columns), 0, 0}};
}

void reverse_rows(HeightGrid& grid, Transform& pixel_to_map) {
    parallel::for_each(grid.rows / 2, [&](std::size_t row) {
        float* const first = grid.values.data() + row * grid.columns;
        std::swap_ranges(first, first + grid.columns,
                         &grid.values[(grid.rows - 1 - row) * grid.columns]);
    });
    pixel_to_map =
        pixel_to_map * Transform{.y = {0, -1, 0}, .translation = {0, double(grid.rows), 0}};
}

/// Reorders the grid to run east and south, and sets the cell size and height scale of `map`.
/// Gives `scene` Z up, its georeference, and the transform of its one object.
void position_raster(HeightRaster& raster, Transform pixel_to_map, const LoadOptions& options,
                     HeightMap& map, Scene& scene) {
    HeightGrid& grid = raster.grid;
    if (pixel_to_map.x.x < 0) {
        reverse_columns(grid, pixel_to_map);
    }
    if (pixel_to_map.determinant() > 0) {
        reverse_rows(grid, pixel_to_map);
    }
    const Vec3 center = pixel_to_map.point({grid.columns / 2.0, grid.rows / 2.0, 0});
    const Vec3 first_sample = pixel_to_map.point({0.5, 0.5, 0});
    MapFrame frame = make_map_frame(select_crs(raster, pixel_to_map, center, options), center,
                                    first_sample, raster.metres_per_height_unit);
    Transform& scene_to_map = frame.georeference.scene_to_map;
    if (options.height_scale) {
        scene_to_map.z.z = 1;
    }
    const Transform map_to_scene = invert_transform(scene_to_map);
    const Transform pixel_to_scene = map_to_scene * pixel_to_map;
    map.cell_width = length(pixel_to_scene.x);
    map.cell_depth = length(pixel_to_scene.y);
    map.height_scale = frame.height_to_map * map_to_scene.z.z;
    Transform transform{.x = pixel_to_scene.x / map.cell_width,
                        .y = -pixel_to_scene.y / map.cell_depth,
                        .translation = map_to_scene.point(first_sample)};
    if (const std::optional<double> size = options.cell_size) {
        // The map is no longer to scale, so it lies at the origin under either up axis.
        scene_to_map =
            scene_to_map * transform *
            Transform{.x = {map.cell_width / *size, 0, 0}, .y = {0, map.cell_depth / *size, 0}};
        frame.georeference.north_degrees += std::atan2(transform.x.y, transform.x.x) / radians(1);
        transform = {};
    }
    frame.georeference.z_up_to_y_up = make_y_up_frame(transform);
    scene.objects.front().transform = transform;
    scene.up = Up::z;
    scene.georeference = std::move(frame.georeference);
}

Scene make_height_map_scene(HeightRaster raster, ValueRange range, const LoadOptions& options) {
    HeightMap map;
    Scene scene;
    scene.objects.emplace_back();
    if (raster.pixel_to_map) {
        position_raster(raster, *raster.pixel_to_map, options, map, scene);
    }
    map.cell_width = options.cell_size.value_or(map.cell_width);
    map.cell_depth = options.cell_size.value_or(map.cell_depth);
    const double relief = double(range.highest) - range.lowest;
    const bool has_true_scale =
        raster.pixel_to_map || (raster.is_rgb_elevation && options.cell_size);
    if (!has_true_scale && relief > 0) {
        const double side = std::max((raster.grid.columns - 1) * map.cell_width,
                                     (raster.grid.rows - 1) * map.cell_depth);
        map.height_scale = default_relief * side / relief;
    }
    map.height_scale = options.height_scale.value_or(map.height_scale);
    map.grid = std::make_shared<const HeightGrid>(std::move(raster.grid));
    validate_field(map);
    validate_relief(relief * std::abs(map.height_scale) / map.cell_width);
    scene.objects.front().geometry = Field(map);
    scene.sources = std::move(raster.dependencies);
    set_up_axis(scene, Up::y);
    return scene;
}

}  // namespace

Scene load_height_map(const std::filesystem::path& file, const LoadOptions& options) {
    const InputFile source(file);
    HeightRaster raster = read_heights(source, options.warn);
    ValueRange range = compute_value_range(raster.grid);
    while (mark_customary_holes(raster.grid, range.lowest)) {
        if (options.warn) {
            options.warn(
                source.message(std::format("samples of {} are taken as no-data", range.lowest)));
        }
        range = compute_value_range(raster.grid);
    }
    if (range.empty()) {
        source.fail("every sample is marked as no-data, so there is nothing to draw");
    }
    try {
        Scene scene = make_height_map_scene(std::move(raster), range, options);
        scene.sources.insert(scene.sources.begin(), file);
        return scene;
    } catch (const Error& error) {
        source.fail(error.what());
    }
}

std::vector<std::filesystem::path> list_mosaic_dependencies(const std::filesystem::path& file) {
    std::vector<std::filesystem::path> files = gdal::load_functions().describe_raster(file).files;
    files.erase(files.begin());
    return files;
}

bool is_ascii_grid(const InputFile& source) {
    const std::string header = to_lower_case(source.excerpt(0, 512));
    return header.contains("ncols") && header.contains("nrows");
}

}  // namespace sunlit
