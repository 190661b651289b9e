#include "bench/micro/field_scenes.hpp"

#include <numbers>
#include <random>

#include "parallel/pool.hpp"

namespace sunlit::bench {
namespace {

/// From -1 to 1.
float hash_to_unit(std::uint32_t index) {
    index = (index ^ index >> 15) * 0x2c1b3c6dU;
    index = (index ^ index >> 13) * 0x297a2d39U;
    return float(std::int32_t(index ^ index >> 16)) * 0x1p-31f;
}

/// Twice as many samples each way: a smooth subdivision of the grid, plus random bumps.
HeightGrid refine_grid(const HeightGrid& coarse, int side, float bumps) {
    HeightGrid fine{side, side, Buffer<float>(std::size_t(side) * side)};
    const auto get_sample = [&](int column, int row) {
        const int last = coarse.columns - 1;
        return coarse
            .values[std::size_t(std::min(row, last)) * coarse.columns + std::min(column, last)];
    };
    parallel::for_each(side, [&](std::size_t row) {
        const int near_z = int(row + 1) / 2;
        const int far_z = int(row / 2 + 1 - row % 2);
        for (int column = 0; column < side; ++column) {
            const int near_x = (column + 1) / 2;
            const int far_x = column / 2 + 1 - column % 2;
            const float smooth = 9 * get_sample(near_x, near_z) +
                                 3 * (get_sample(far_x, near_z) + get_sample(near_x, far_z)) +
                                 get_sample(far_x, far_z);
            const std::size_t index = row * side + column;
            fine.values[index] = smooth / 16 + bumps * hash_to_unit(index + side);
        }
    });
    return fine;
}

HeightGrid make_fractal_grid(int side) {
    if (side <= 4) {
        return {side, side, Buffer<float>(std::size_t(side) * side, 0.0f)};
    }
    return refine_grid(make_fractal_grid((side + 1) / 2), side,
                       0.55f * std::pow(float(side), -1.08f));
}

Vec3 evaluate_trefoil(double t) {
    return {std::sin(t) + 2 * std::sin(2 * t), -std::sin(3 * t), std::cos(t) - 2 * std::cos(2 * t)};
}

}  // namespace

HeightMap fractal_hills(int side) {
    const double cell = 1.0 / (side - 1);
    return {std::make_shared<const HeightGrid>(make_fractal_grid(side)), cell, cell};
}

Mesh triangles_of(const HeightMap& map) {
    const HeightGrid& grid = *map.grid;
    const std::uint32_t columns = grid.columns;
    Mesh mesh;
    for (std::uint32_t i = 0; i < grid.values.size(); ++i) {
        const std::uint32_t row = i / columns;
        mesh.positions.push_back(
            to_float3({i % columns * map.cell_width, grid.values[i] * map.height_scale,
                       row * map.cell_depth}));
        if (row > 0 && i % columns > 0) {
            mesh.triangles.push_back({i - columns - 1, i - columns, i});
            mesh.triangles.push_back({i - columns - 1, i, i - 1});
        }
    }
    return mesh;
}

Mesh scanned_knot(int points) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> angle(0, 2 * std::numbers::pi);
    Mesh cloud;
    for (int i = 0; i < points; ++i) {
        const double t = angle(random);
        const double around = angle(random);
        const Vec3 along = normalize(evaluate_trefoil(t + 1e-4) - evaluate_trefoil(t));
        const Vec3 side = normalize(cross(along, {0, 1, 0}));
        const double radius = 0.6 + 0.05 * std::sin(40 * t) * std::sin(5 * around);
        cloud.positions.push_back(
            to_float3(evaluate_trefoil(t) +
                      (side * std::cos(around) + cross(along, side) * std::sin(around)) * radius));
        const auto channel = [&](double phase) {
            return std::uint8_t(160 + 80 * std::sin(t + phase));
        };
        cloud.colors.push_back({channel(0), channel(2), channel(4), 255});
    }
    return cloud;
}

}  // namespace sunlit::bench
