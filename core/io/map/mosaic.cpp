#include "core/io/map/mosaic.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/io/map/map_frame.hpp"
#include "core/scene/value_range.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// In cells. World files and ASCII grids round their coordinates.
constexpr double lattice_tolerance = 0.02;
/// Bounds the memory of a mosaic that is mostly holes, relative to its tiles.
constexpr double max_mosaic_growth = 16;

/// A height map on the lattice of another.
struct MosaicTile {
    Object* object;
    /// From this tile's (column, row, value) to the other's.
    Transform to_reference;
    /// The columns and rows that it covers there, with exclusive upper ends.
    Bounds range;
};

double compute_area(const Bounds& range) { return range.size().x * range.size().y; }

bool has_same_appearance(const Object& a, const Object& b) {
    const HeightMap& map_a = *find_height_map(a);
    const HeightMap& map_b = *find_height_map(b);
    const auto get_color = [](const Object& object) {
        return object.material.transform([](const Material& material) { return material.color; });
    };
    return get_color(a) == get_color(b) && map_a.palette == map_b.palette && !map_a.drape &&
           !map_b.drape;
}

std::optional<MosaicTile> locate_tile(Object& object, const Transform& scene_to_reference, Up up) {
    const HeightMap& map = *find_height_map(object);
    const Transform to_reference =
        scene_to_reference * get_grid_to_scene(map, object.transform, up);
    const Vec3 first{std::round(to_reference.translation.x), std::round(to_reference.translation.y),
                     0};
    const Bounds samples{{}, {double(map.grid->columns), double(map.grid->rows), 0}};
    for (int corner = 0; corner < 4; ++corner) {
        const Vec3 error =
            to_reference.point(samples.corner(corner)) - first - samples.corner(corner);
        if (!(std::hypot(error.x, error.y) < lattice_tolerance)) {
            return std::nullopt;
        }
    }
    return MosaicTile{&object, to_reference, {first, first + samples.upper}};
}

/// Two layers of the same area, such as ground and canopy, are not neighbors.
bool are_neighbors(const Bounds& a, const Bounds& b) {
    const double width = std::min(a.upper.x, b.upper.x) - std::max(a.lower.x, b.lower.x);
    const double height = std::min(a.upper.y, b.upper.y) - std::max(a.lower.y, b.lower.y);
    return width >= 0 && height >= 0 &&
           width * height < 0.9 * std::min(compute_area(a), compute_area(b));
}

/// Removes from `candidates`, and returns, the first one and the tiles that are connected to it.
std::vector<MosaicTile> extract_connected_tiles(std::vector<Object*>& candidates, Up up) {
    Object& first = *candidates.front();
    const Transform to_reference =
        invert_transform(get_grid_to_scene(*find_height_map(first), first.transform, up));
    std::vector<MosaicTile> tiles;
    for (Object* const candidate : candidates) {
        if (const std::optional<MosaicTile> tile = locate_tile(*candidate, to_reference, up);
            tile && (candidate == &first || has_same_appearance(first, *candidate))) {
            tiles.push_back(*tile);
        }
    }
    std::size_t connected_count = std::min<std::size_t>(tiles.size(), 1);
    for (std::size_t visited = 0; visited < connected_count; ++visited) {
        for (std::size_t index = connected_count; index < tiles.size(); ++index) {
            if (are_neighbors(tiles[visited].range, tiles[index].range)) {
                std::swap(tiles[index], tiles[connected_count++]);
            }
        }
    }
    tiles.resize(connected_count);
    std::erase_if(candidates, [&](Object* candidate) {
        return candidate == &first || std::ranges::contains(tiles, candidate, &MosaicTile::object);
    });
    return tiles;
}

/// Where tiles overlap, the mosaic has the larger value. Takes the grids of all tiles.
HeightGrid assemble_mosaic(const std::vector<MosaicTile>& tiles, const Bounds& range) {
    HeightGrid mosaic{int(range.size().x), int(range.size().y)};
    mosaic.values.resize(std::size_t(mosaic.columns) * mosaic.rows);
    parallel::for_chunks(mosaic.values.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
        std::fill_n(&mosaic.values[begin], end - begin, std::numeric_limits<float>::quiet_NaN());
    });
    for (const MosaicTile& tile : tiles) {
        const std::shared_ptr<const HeightGrid> grid =
            std::move(find_height_map(*tile.object)->grid);
        const Vec3 offset = tile.range.lower - range.lower;
        const auto scale = float(tile.to_reference.z.z);
        const auto shift = float(tile.to_reference.translation.z);
        parallel::for_chunks(grid->rows, 16, [&](std::size_t begin, std::size_t end) {
            for (std::size_t row = begin; row < end; ++row) {
                const float* const source = &grid->values[row * grid->columns];
                float* const target =
                    &mosaic.values[(row + std::size_t(offset.y)) * mosaic.columns +
                                   std::size_t(offset.x)];
                for (int column = 0; column < grid->columns; ++column) {
                    const float value = source[column] * scale + shift;
                    target[column] = std::isnan(target[column]) || value > target[column]
                                         ? value
                                         : target[column];
                }
            }
        });
    }
    return mosaic;
}

/// Makes the first tile the mosaic, and leaves the others without a grid.
void join_tiles(const std::vector<MosaicTile>& tiles, Up up, const WarningHandler& warn) {
    Bounds range;
    double tile_area = 0;
    for (const MosaicTile& tile : tiles) {
        range.grow(tile.range);
        tile_area += compute_area(tile.range);
    }
    if (std::max(range.size().x, range.size().y) > max_height_map_side ||
        compute_area(range) > std::min(double(max_primitives), max_mosaic_growth * tile_area)) {
        if (warn) {
            warn(std::format("{} tiles span {}x{} samples, too many to join; their seams may show",
                             tiles.size(), range.size().x, range.size().y));
        }
        return;
    }
    Object& first = *tiles.front().object;
    HeightMap& map = *find_height_map(first);
    first.transform.translation = get_grid_to_scene(map, first.transform, up).point(range.lower);
    map.grid = std::make_shared<const HeightGrid>(assemble_mosaic(tiles, range));
}

void unify_palette_ranges(Scene& scene) {
    const Vec3 up = get_up_frame(scene.up).y;
    // Each map with the height of its value 0, and the height of one step of its values.
    std::vector<std::tuple<HeightMap*, double, double>> maps;
    for (Object& object : scene.objects) {
        if (HeightMap* const map = find_height_map(object);
            map != nullptr && map->height_scale > 0) {
            const Transform to_scene = get_grid_to_scene(*map, object.transform, scene.up);
            maps.emplace_back(map, dot(to_scene.translation, up), dot(to_scene.z, up));
        }
    }
    std::erase_if(maps, [](const auto& entry) { return !(std::get<2>(entry) > 0); });
    if (maps.size() < 2) {
        return;
    }
    double lowest = Bounds::infinity;
    double highest = -Bounds::infinity;
    for (const auto& [map, offset, scale] : maps) {
        const ValueRange range = compute_value_range(*map->grid);
        lowest = std::min(lowest, range.lowest * scale + offset);
        highest = std::max(highest, range.highest * scale + offset);
    }
    for (const auto& [map, offset, scale] : maps) {
        if (lowest < highest) {
            map->palette_range = {float((lowest - offset) / scale),
                                  float((highest - offset) / scale)};
        }
    }
}

}  // namespace

void join_height_maps(Scene& scene, const WarningHandler& warn) {
    std::vector<Object*> candidates;
    for (Object& object : scene.objects) {
        if (find_height_map(object) != nullptr) {
            candidates.push_back(&object);
        }
    }
    while (candidates.size() > 1) {
        if (const std::vector<MosaicTile> tiles = extract_connected_tiles(candidates, scene.up);
            tiles.size() > 1) {
            join_tiles(tiles, scene.up, warn);
        }
    }
    std::erase_if(scene.objects, [](const Object& object) {
        const HeightMap* const map = find_height_map(object);
        return map != nullptr && map->grid == nullptr;
    });
    unify_palette_ranges(scene);
}

}  // namespace sunlit
