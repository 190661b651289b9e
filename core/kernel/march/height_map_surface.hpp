// Height maps. Rays cross empty space through a pyramid of bounds, and near the surface walk from
// cell to cell, where they meet the two triangles exactly.
#pragma once

#include "core/kernel/march/marched_surface.hpp"

namespace sunlit::kernel {

/// The palette and the drape at a point in local space. `flatness` is the unit normal's y.
Vector compute_height_map_color(const HeightMapView& map, const Vector& point, Float flatness,
                                Float footprint);

class HeightMapSurface final : public MarchedSurface {
public:
    HeightMapSurface(const HeightMapView& map, WorkCounters* counters)
        : MarchedSurface(counters), map_(map) {}

    void advance_beams(RayQueue& beams, float* stops) const override;
    void trace(RayQueue& rays, RayPurpose purpose, float* hits) const override;
    void compute_gradients(const PointBatch& points, BatchVectors& normals) const override;
    void evaluate_materials(const PointBatch& points, MaterialSampleBatch& samples) const override;

    [[nodiscard]] bool is_sheet() const override { return true; }

private:
    const HeightMapView& map_;
};

}  // namespace sunlit::kernel
