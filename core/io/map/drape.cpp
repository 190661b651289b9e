// Coloring height maps with an orthophoto.
#include <algorithm>
#include <cmath>
#include <format>
#include <sunlit/map.hpp>

#include "core/io/file/input_file.hpp"
#include "core/io/map/gdal_interface.hpp"
#include "core/io/map/map_frame.hpp"
#include "core/io/map/reprojection.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// A larger image is averaged down.
constexpr double max_drape_texel_count = 1 << 27;
constexpr double max_drape_side = 32768;

Texture allocate_texture(double width, double height) {
    const double scale = std::min({1.0, std::sqrt(max_drape_texel_count / (width * height)),
                                   max_drape_side / std::max(width, height)});
    Texture texture{int(std::ceil(width * scale)), int(std::ceil(height * scale))};
    texture.texels.resize(std::size_t(texture.width) * texture.height);
    return texture;
}

Texture read_texture(const gdal::RasterInfo& image, gdal::PixelWindow window) {
    Texture texture = allocate_texture(window.column_count, window.row_count);
    gdal::load_functions().read_colors(image, window, texture.width, texture.height,
                                       texture.texels.data());
    return texture;
}

Drape make_drape(Texture texture, const Bounds& region) {
    return {std::make_shared<const Texture>(std::move(texture)),
            {region.lower.x, region.lower.y},
            {region.upper.x, region.upper.y}};
}

/// Empty unless the rectangles in x and y share some area.
Bounds intersect_rectangles(const Bounds& a, const Bounds& b) {
    const Bounds common{{std::max(a.lower.x, b.lower.x), std::max(a.lower.y, b.lower.y), 0},
                        {std::min(a.upper.x, b.upper.x), std::min(a.upper.y, b.upper.y), 0}};
    return common.size().x > 0 && common.size().y > 0 ? common : Bounds{};
}

/// From the texel indices of `texture` to the coordinates of the `region` that it covers.
Transform get_texel_to_region(const Texture& texture, const Bounds& region) {
    const Vec3 step{region.size().x / texture.width, region.size().y / texture.height, 0};
    return {.x = {step.x, 0, 0}, .y = {0, step.y, 0}, .translation = region.lower + step / 2};
}

Rgba8 interpolate_texel(const Texture& texture, Vec3 position) {
    const std::optional<BilinearTaps> taps =
        find_bilinear_taps(position, texture.width, texture.height);
    std::array<float, 4> sum{};
    for (int tap = 0; taps && tap < 4; ++tap) {
        const Rgba8 texel = texture.texels[taps->indices[tap]];
        const float weight = taps->weights[tap] * float(texel[3]);
        for (int channel = 0; channel < 3; ++channel) {
            sum[channel] += weight * float(texel[channel]);
        }
        sum[3] += weight;
    }
    const auto to_byte = [](float value) { return std::uint8_t(std::lround(value)); };
    return sum[3] > 0 ? Rgba8{to_byte(sum[0] / sum[3]), to_byte(sum[1] / sum[3]),
                              to_byte(sum[2] / sum[3]), to_byte(sum[3])}
                      : Rgba8{};
}

/// Unset if the image lies outside `grid_area`.
std::optional<Drape> project_image(const gdal::RasterInfo& image, const MapSpace& image_space,
                                   const MapSpace& grid_space, const Bounds& grid_area) {
    const Reprojection to_image(grid_space, image_space, grid_area);
    const Bounds overlap =
        intersect_rectangles(to_image.get_target_bounds(),
                             {{}, {double(image.column_count), double(image.row_count), 0}});
    if (overlap.empty()) {
        return std::nullopt;
    }
    const Bounds window{{std::floor(overlap.lower.x), std::floor(overlap.lower.y), 0},
                        {std::ceil(overlap.upper.x), std::ceil(overlap.upper.y), 0}};
    const Bounds image_region = Reprojection(image_space, grid_space, window).get_target_bounds();
    const Bounds region = intersect_rectangles(image_region, grid_area);
    if (region.empty()) {
        return std::nullopt;
    }
    Texture source = read_texture(image, {int(window.lower.x), int(window.lower.y),
                                          int(window.size().x), int(window.size().y)});
    const Transform& affine = to_image.get_affine();
    const double misalignment_pixels = to_image.get_affine_error() +
                                       std::abs(affine.x.y) * grid_area.size().x +
                                       std::abs(affine.y.x) * grid_area.size().y;
    if (misalignment_pixels < 0.05 && affine.x.x > 0 && affine.y.y > 0) {
        return make_drape(std::move(source), image_region);
    }
    Texture texture =
        allocate_texture(region.size().x * length(affine.x), region.size().y * length(affine.y));
    const Transform texel_to_grid = get_texel_to_region(texture, region);
    const Transform image_to_source = invert_transform(get_texel_to_region(source, window));
    parallel::for_each(texture.height, [&](std::size_t row) {
        for (int column = 0; column < texture.width; ++column) {
            const Vec3 position =
                to_image.transform_point(texel_to_grid.point({double(column), double(row), 0}));
            texture.texels[row * texture.width + column] =
                interpolate_texel(source, image_to_source.point(position));
        }
    });
    return make_drape(std::move(texture), region);
}

void drape_raster(Scene& scene, const gdal::RasterInfo& image) {
    const auto map_count = std::ranges::count_if(
        scene.objects, [](const Object& object) { return find_height_map(object) != nullptr; });
    if (map_count == 0) {
        throw Error("the scene has no height map to drape it on");
    }
    bool covers_any = false;
    for (Object& object : scene.objects) {
        HeightMap* const map = find_height_map(object);
        if (map == nullptr) {
            continue;
        }
        const Bounds area = get_pixel_area(map->grid->columns, map->grid->rows);
        if (image.pixel_to_map && scene.georeference) {
            const MapSpace image_space{
                image.crs.empty() ? "" : gdal::load_functions().describe_crs(image.crs).wkt,
                *image.pixel_to_map};
            Transform grid_to_scene = get_grid_to_scene(*map, object.transform, scene.up);
            grid_to_scene.z = cross(grid_to_scene.y, grid_to_scene.x);
            map->drape = project_image(image, image_space,
                                       make_map_space(*scene.georeference, grid_to_scene), area);
        } else if (map_count == 1) {
            map->drape =
                make_drape(read_texture(image, {0, 0, image.column_count, image.row_count}), area);
        } else {
            throw Error(std::format(
                "with {} height maps, they and the image need map positions; add world files",
                map_count));
        }
        covers_any |= map->drape.has_value();
    }
    if (!covers_any) {
        throw Error("it does not overlap the terrain; check the position and CRS of both");
    }
    scene.sources.append_range(image.files);
}

}  // namespace

void drape_image(Scene& scene, const std::filesystem::path& file) {
    const InputFile source(file);
    try {
        drape_raster(scene, gdal::load_functions().describe_raster(file));
    } catch (const Error& error) {
        source.fail(error.what());
    }
}

}  // namespace sunlit
