// Things that have no triangles, and are drawn by marching rays. Each has its own coordinates,
// which `Object::transform` places in the scene.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <sunlit/buffer.hpp>
#include <sunlit/math.hpp>
#include <variant>
#include <vector>

namespace sunlit {

/// The longest side of a height map, in samples.
inline constexpr int max_height_map_side = 65536;
inline constexpr int max_terrain_octaves = 16;
inline constexpr int max_fractal_iterations = 32;
/// How deeply combinations may nest, and how many shapes one object may hold in all.
inline constexpr int max_shape_depth = 64;
inline constexpr int max_shape_parts = 4096;

// Landscapes. Their heights run along +Y and their north is -Z; in a scene whose up is Z they are
// first turned to stand upright. `Object::material` replaces their palette.

/// Colors by height and slope.
enum class Palette : std::uint8_t {
    /// Forest and meadow, with rock on steep slopes and snow on the tops.
    alpine,
    /// Sand and bands of red rock.
    desert,
    /// The tints of a relief map: green through tan and brown to white.
    atlas,
};

/// Rows from north to south, with no gaps between them. A value that is not finite is a hole.
struct HeightGrid {
    int columns = 0;
    int rows = 0;
    Buffer<float> values;
};

struct Texture;

/// An image that colors a height map. The palette shows where it is transparent, and around it.
struct Drape {
    std::shared_ptr<const Texture> texture;
    /// The (column, row) of the texture's top left and bottom right outer corners.
    std::array<double, 2> top_left{};
    std::array<double, 2> bottom_right{};
};

/// Sample (column, row) lies at x = column * cell_width, y = value * height_scale,
/// z = row * cell_depth. Each cell is two triangles, which share the diagonal from
/// (column, row) to (column + 1, row + 1).
struct HeightMap {
    std::shared_ptr<const HeightGrid> grid;
    double cell_width = 1;
    double cell_depth = 1;
    double height_scale = 1;
    Palette palette = Palette::atlas;
    /// The values at the bottom and the top of the palette; by default, the range of the grid.
    std::optional<std::array<float, 2>> palette_range;
    std::optional<Drape> drape;
};

/// Endless mountains of fractal noise, between y = 0 and y = `height`.
struct Terrain {
    std::uint32_t seed = 1;
    double height = 1500;
    /// The distance from one mountain to the next.
    double feature_size = 2500;
    /// Layers of noise, each half the size of the one before.
    int octaves = 12;
    /// The height of each layer relative to the one before, 0 to 0.7.
    double roughness = 0.5;
    /// From rounded hills at 0 to sharp crests at 1.
    double ridges = 0.8;
    /// The height of lakes and seas.
    std::optional<double> water_level;
    /// How far one sees through the haze; by default 12 times `feature_size`. The land is drawn
    /// until the haze hides it.
    std::optional<double> visibility;
    Palette palette = Palette::alpine;
};

// Distance fields.

struct Sphere {
    Vec3 centre;
    double radius = 1;
};

struct Box {
    Vec3 centre;
    /// The lengths of its sides.
    Vec3 size{2, 2, 2};
    /// The radius of its edges and corners.
    double rounding = 0;
};

struct Torus {
    Vec3 centre;
    /// Through the hole.
    Vec3 axis{0, 1, 0};
    /// Of the ring, and of its tube.
    double major_radius = 1;
    double minor_radius = 0.25;
};

/// Everything behind an endless plane; `normal` points out of it.
struct Plane {
    Vec3 point;
    Vec3 normal{0, 1, 0};
};

/// Its pole is the Y axis.
struct Mandelbulb {
    Vec3 centre;
    /// At 1 the bulb is about 2.3 across.
    double scale = 1;
    /// 2 to 16.
    int power = 8;
    int iterations = 8;
};

struct MengerSponge {
    Vec3 centre;
    /// The length of its side.
    double size = 2;
    /// How many sizes of hole it has.
    int iterations = 4;
};

/// Fills `values[i]` for each of `count` points. It is called from many threads at once, and must
/// not throw.
using BatchFunction = std::function<void(std::size_t count, const float* x, const float* y,
                                         const float* z, float* values)>;

/// A shape of the caller's own. The function is negative inside and positive outside; a ray that
/// meets a NaN misses.
struct CustomShape {
    BatchFunction distance;
    /// Nothing is drawn outside this box.
    Bounds bounds;
    /// The most that the function changes over a unit of length: 1 for a true distance. By default
    /// it is measured.
    std::optional<double> max_gradient;
};

enum class Operation : std::uint8_t {
    unite,
    intersect,
    /// The first part without all the others.
    subtract,
};

struct Shape;

struct Combination {
    Operation operation = Operation::unite;
    /// The width of the smooth blend where parts meet; 0 leaves a crease.
    double blend = 0;
    std::vector<Shape> parts;
};

struct Shape {
    std::variant<Sphere, Box, Torus, Plane, Mandelbulb, MengerSponge, CustomShape, Combination>
        form;
    /// Colors this shape, and those of its parts that have no color of their own.
    std::optional<Color> color;
};

// Density.

/// A billowing cloud that fills an ellipsoid and fades out with no edge. It absorbs light, shades
/// itself and casts a partial shadow.
struct Cloud {
    Vec3 centre;
    /// The ellipsoid's width along each axis.
    Vec3 size{4, 2, 3};
    std::uint32_t seed = 1;
    /// The optical depth across the ellipsoid's shortest width, were it all as thick as the core.
    double density = 24;
    /// From a smooth ellipsoid at 0 to torn billows at 1.
    double billows = 0.7;
    Color color{1, 1, 1};
    /// Draws instead the solid surface on which the thickness is this share of the core's,
    /// between 0 and 1.
    std::optional<double> threshold;
};

using Field = std::variant<Shape, HeightMap, Terrain, Cloud>;

}  // namespace sunlit
