// Unbounded mountains of fractal noise.
#pragma once

#include "core/kernel/march/implicit_surface.hpp"

namespace sunlit::kernel {

class TerrainSurface final : public ImplicitSurface {
public:
    TerrainSurface(const TerrainView& terrain, WorkCounters* counters);

    void compute_gradients(const PointBatch& points, BatchVectors& normals) const override;
    void evaluate_materials(const PointBatch& points, MaterialSampleBatch& samples) const override;

private:
    struct Octave {
        std::int32_t seed;
        float frequency;
        float amplitude;
        /// The maximum by which all finer octaves can add.
        float remainder;
        /// Turns a height above the octaves so far into a distance from them.
        float slope_cosine;
    };
    class Summation;

    void compute_distances(const PointBatch& points, float* values) const override;
    [[nodiscard]] float get_step_scale(const Float3& direction) const override;
    /// Of the land under each point, even where it is under water.
    void compute_heights(const PointBatch& points, float* values) const;

    const TerrainView& terrain_;
    Octave octaves_[max_terrain_octaves];
};

}  // namespace sunlit::kernel
