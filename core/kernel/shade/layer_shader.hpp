// Shades one surface along each ray of a tile. Behind a translucent surface lies another layer.
#pragma once

#include "core/kernel/shade/reflections.hpp"
#include "core/kernel/shade/sky_visibility.hpp"

namespace sunlit::kernel {

/// The light along a packet's rays, in three parts that reach the image differently.
struct RayLight {
    /// Is tone mapped.
    Vector radiance;
    /// Is shown as it is.
    Vector unlit;
    /// Multiplies the background.
    Vector background;
};

struct LayerLight {
    RayLight light;
    /// Multiplies the next layer.
    Vector transmittance;
};

class LayerShader {
public:
    /// `is_linear` says whether the image holds linear floats.
    LayerShader(const FrameParameters& frame, bool is_linear, WorkCounters* counters)
        : frame_(frame), is_linear_(is_linear), counters_(counters) {}

    /// Starts the patch whose corner is pixel (left, top); `hits` and `gbuffer` are scratch.
    void start_patch(int left, int top, TriangleHits& hits, GBuffer& gbuffer);

    /// Adds the ground to `gbuffer`, and traces its shadow and reflection rays.
    void trace_layer(const TileRays& rays, int sample, GBuffer& gbuffer);

    /// The packet at `offset`, whose first sample lies (column, row) pixels from the center of the
    /// patch's first pixel. Rays that are left out have undefined light.
    [[nodiscard]] LayerLight shade_packet(const TileRays& rays, const GBuffer& gbuffer, int offset,
                                          float column, float row) const;

private:
    void add_ground(TileRays rays, GBuffer& gbuffer);
    void cast_sun_rays(int sample, GBuffer& gbuffer);
    [[nodiscard]] Vector shade_ground(const Vector& sunlight, const GridQuery& query,
                                      Float sky_visibility) const;
    [[nodiscard]] IncidentLight gather_light(const GridQuery& query, const Vector& albedo,
                                             const Vector& to_viewer, const Vector& sunlight,
                                             Float sky_visibility) const;

    const FrameParameters& frame_;
    const bool is_linear_;
    WorkCounters* const counters_;
    int left_;
    int top_;
    SkyVisibility sky_;
    /// The rays that hit the model, not the ground.
    PacketLanes model_lanes_;
    alignas(64) float next_sunlight_[tile_rays];
    bool has_sun_tint_;
    alignas(64) ColorPlanes sun_tint_;
    Reflections reflections_;
};

}  // namespace sunlit::kernel
