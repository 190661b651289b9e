// Sphere tracing: the marcher for every surface on which some function is zero.
#pragma once

#include "core/kernel/march/marched_surface.hpp"

namespace sunlit::kernel {

class ImplicitSurface : public MarchedSurface {
public:
    void advance_beams(RayQueue& beams, float* stops) const final;
    void trace(RayQueue& rays, RayPurpose purpose, float* hits) const final;
    void compute_gradients(const PointBatch& points, BatchVectors& normals) const override;
    [[nodiscard]] float get_clearance() const override { return 0.125f; }

protected:
    /// Within `secant_height` footprints of the surface, a ray steps to where its last two values
    /// say the surface is. Thin things that stand lower than this on a surface may be passed.
    ImplicitSurface(WorkCounters* counters, float secant_height)
        : MarchedSurface(counters), secant_height_(secant_height) {}
    ~ImplicitSurface() = default;

    /// Negative inside; outside, at most the distance to the surface. Always finite.
    virtual void compute_distances(const PointBatch& points, float* values) const = 0;
    /// How many times those distances a ray in this direction may safely step.
    [[nodiscard]] virtual float get_step_scale(const Float3& /*direction*/) const { return 1; }

private:
    template <class Step>
    void advance(RayQueue& queue, bool beams, const Step& step) const;
    void refine(RayQueue& brackets, float* hits) const;

    float secant_height_;
};

}  // namespace sunlit::kernel
