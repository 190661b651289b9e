// A scene's triangles and points as one sequence, for statistics that need only a sample of them.
#pragma once

#include <array>
#include <sunlit/scene.hpp>
#include <vector>

namespace sunlit {

struct PrimitiveSample {
    Bounds bounds;
    /// Along the triangle's normal, and as long as its area; zero for a point.
    Vec3 area_vector;

    [[nodiscard]] bool is_point() const { return area_vector == Vec3{}; }
    /// Whether this is a triangle whose normal is within 2 degrees of the axis, either way.
    [[nodiscard]] bool is_perpendicular_to(int axis) const {
        return std::abs(area_vector[axis]) > 0.9994 * length(area_vector);
    }
};

/// Marched objects are left out. The scene must be valid, and outlive the sampler.
class PrimitiveSampler {
public:
    /// `transform` takes the samples from the scene's coordinates to the caller's.
    explicit PrimitiveSampler(const Scene& scene, const Transform& transform = {});

    [[nodiscard]] std::size_t get_count() const { return first_indices_.back(); }

    /// Primitives `begin` to `end`, or one from each of `max_count` strata of them if they are
    /// more. Those that are not drawn are dropped.
    [[nodiscard]] std::vector<PrimitiveSample> sample(std::size_t begin, std::size_t end,
                                                      std::size_t max_count) const;

private:
    const Scene& scene_;
    Transform transform_;
    /// For each object, and one past the last.
    std::vector<std::size_t> first_indices_{0};
};

/// The box from the `fraction` quantile to the `1 - fraction` quantile of the samples' centers.
Bounds compute_trimmed_bounds(const std::vector<PrimitiveSample>& samples, double fraction);

}  // namespace sunlit
