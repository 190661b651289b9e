// Clouds: their density, the light that they scatter and the shadows that they cast.
#pragma once

#include "core/kernel/march/implicit_surface.hpp"
#include "core/kernel/march/local_space.hpp"

namespace sunlit::kernel {

/// What a packet of camera rays sees of one cloud.
struct CloudSample {
    Float transmittance = 1.0f;
    /// The fractions of the sun's and the sky's light that a white cloud sends to the camera.
    Float sunlight = 0.0f;
    Float skylight = 0.0f;
    /// The t of what is seen, summed by its opacity.
    Float weighted_t = 0.0f;
};

class CloudVolume {
public:
    CloudVolume(const CloudView& cloud, WorkCounters* counters);

    /// `toward_sun` is a local unit vector. Without `shadows` the cloud does not shade itself.
    [[nodiscard]] CloudSample integrate(MarchPacket m, Mask lanes, const Float3& toward_sun,
                                        bool shadows) const;
    /// The fraction of light that gets through along each ray.
    [[nodiscard]] Float compute_transmittance(MarchPacket m, Mask lanes, bool coarse) const;

    /// How far into the cloud a point is: negative outside, and at most 1.
    [[nodiscard]] Float compute_immersion(const Vector& p, int octaves) const;
    /// The immersion at which the thickness is this fraction of the core's.
    [[nodiscard]] float get_immersion_for_density(float thickness) const;
    /// The maximum by which the immersion changes over a unit of length.
    [[nodiscard]] float get_max_gradient() const { return max_gradient_; }

private:
    [[nodiscard]] Float compute_extinction(Float immersion) const;
    Mask clip(MarchPacket& m) const;
    [[nodiscard]] Float compute_sun_optical_depth(const Vector& p, const Float3& toward_sun) const;

    const CloudView& cloud_;
    WorkCounters* counters_;
    Float3 per_radius_;
    /// The immersion at which the cloud is as thick as its core.
    float softness_;
    float max_gradient_;
};

/// The surface on which a cloud has the thickness that `CloudView::threshold` gives.
class CloudSurface final : public ImplicitSurface {
public:
    CloudSurface(const CloudView& cloud, WorkCounters* counters)
        : ImplicitSurface(counters, 0.25f),
          volume_(cloud, nullptr),
          color_(cloud.color),
          level_(volume_.get_immersion_for_density(cloud.threshold)) {}

    void evaluate_materials(const PointBatch& points, MaterialSampleBatch& samples) const override;
    [[nodiscard]] float get_clearance() const override { return 0.5f; }

private:
    void compute_distances(const PointBatch& points, float* values) const override;

    CloudVolume volume_;
    Color color_;
    float level_;
};

}  // namespace sunlit::kernel
