// The diffuse radiance of the surfaces that light the image, in a hashed grid (Binder, Fricke and
// Keller, "Massively parallel path space filtering", 2019). Short paths from the camera link the
// cells, and Jacobi iterations then carry light along the links, one bounce each.
#pragma once

#include <span>
#include <vector>

#include "core/render/cell_index_map.hpp"
#include "core/render/path_sampler.hpp"

namespace sunlit {

class RadianceCache {
public:
    /// Paths start at `visible_points`, which must not be empty, until about `vertex_count`
    /// vertices are known. A ray that ends in the cache brings light of up to `bounces` bounces.
    RadianceCache(const PathSampler& sampler, std::span<const kernel::PathVertex> visible_points,
                  int vertex_count, int bounces);

    [[nodiscard]] Color get_radiance(const kernel::PathVertex& vertex) const;

private:
    using Key = CellIndexMap::Key;

    struct Cell {
        /// Sums over `vertex_count` vertices.
        Color direct_radiance;
        Color albedo;
        /// The sum over `ray_count` rays, of those that reach the environment.
        Color sky_radiance;
        int vertex_count = 0;
        int ray_count = 0;
        /// Cells with few samples borrow from a larger one. Its parent is cell 0, the whole scene.
        int parent = 0;
    };

    struct Link {
        int from;
        int to;
        Color transmittance;
    };

    struct Segment;

    /// The cell of `vertex`, enlarged by 2 to the power of `level_offset`.
    [[nodiscard]] Key compute_key(const kernel::PathVertex& vertex, int level_offset) const;
    [[nodiscard]] std::vector<Segment> trace_segments(
        std::span<const kernel::PathVertex> visible_points, std::uint32_t job,
        PathTracer& tracer) const;
    int find_or_add_cell(Key key, Key parent_key);
    void add_segments(std::span<const Segment> segments);
    void propagate_light(int bounces);

    Vec3 camera_position_;
    /// A cell's side is about `cell_size_ + cell_angle_ * distance`.
    double cell_size_;
    double cell_angle_;
    Bounds visible_bounds_;
    CellIndexMap cell_indices_;
    CellIndexMap parent_indices_;
    std::vector<Cell> cells_{1};
    std::vector<Link> links_;
    std::vector<Color> radiance_;
};

}  // namespace sunlit
