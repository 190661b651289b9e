// Distance fields: shapes, fractals and the caller's own functions, and their combinations.
#pragma once

#include "core/kernel/march/implicit_surface.hpp"

namespace sunlit::kernel {

class ShapeSurface final : public ImplicitSurface {
public:
    ShapeSurface(const ShapeView& shape, WorkCounters* counters)
        : ImplicitSurface(counters, 0.25f), shape_(shape) {}

    void evaluate_materials(const PointBatch& points, MaterialSampleBatch& samples) const override;

private:
    void compute_distances(const PointBatch& points, float* values) const override;

    const ShapeView& shape_;
};

/// A plane on its own is met in one step.
class PlaneSurface final : public MarchedSurface {
public:
    PlaneSurface(const PlaneView& view, WorkCounters* counters)
        : MarchedSurface(counters), plane_(view.plane) {}

    void advance_beams(RayQueue& beams, float* stops) const override;
    void trace(RayQueue& rays, RayPurpose purpose, float* hits) const override;
    void compute_gradients(const PointBatch& points, BatchVectors& normals) const override;
    void evaluate_materials(const PointBatch& points, MaterialSampleBatch& samples) const override;
    [[nodiscard]] float get_clearance() const override { return 1.0f / 64; }

private:
    void intersect_plane(RayQueue& queue, float widths, float* results) const;

    const ShapeInstruction& plane_;
};

/// A sphere on its own is intersected in closed form.
class SphereSurface final : public MarchedSurface {
public:
    SphereSurface(const SphereView& view, WorkCounters* counters)
        : MarchedSurface(counters), sphere_(view.sphere) {}

    void advance_beams(RayQueue& beams, float* stops) const override;
    void trace(RayQueue& rays, RayPurpose purpose, float* hits) const override;
    void compute_gradients(const PointBatch& points, BatchVectors& normals) const override;
    void evaluate_materials(const PointBatch& points, MaterialSampleBatch& samples) const override;
    [[nodiscard]] float get_clearance() const override { return 1.0f / 64; }
    [[nodiscard]] bool is_analytic() const override { return true; }

private:
    const ShapeInstruction& sphere_;
};

}  // namespace sunlit::kernel
