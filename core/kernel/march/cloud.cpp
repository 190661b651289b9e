#include "core/kernel/march/cloud.hpp"

#include "core/kernel/march/noise.hpp"

namespace sunlit::kernel {
namespace {

constexpr int cloud_octave_count = 5;
constexpr int coarse_cloud_octave_count = 3;
/// In local units, of which the cloud is two across at its narrowest.
constexpr float viewing_step = 0.03f;
constexpr float shadow_step = 0.08f;
constexpr float sky_step = 0.3f;
/// Steps lengthen so that no ray takes more, however long the cloud is.
constexpr float max_cloud_steps = 512;
/// Below this transmittance, nothing further along a ray matters.
constexpr float min_transmittance = 0.004f;

}  // namespace

CloudVolume::CloudVolume(const CloudView& cloud, WorkCounters* counters)
    : cloud_(cloud),
      counters_(counters),
      per_radius_{1 / cloud.radii[0], 1 / cloud.radii[1], 1 / cloud.radii[2]},
      softness_(0.06f + 0.94f * raise_to_power(1 - cloud.billows, 4)),
      max_gradient_(1 + 2.5f * cloud.billows) {}

/// The ellipsoid, less furrows along the zeros of noise, between which billows are left standing.
Float CloudVolume::compute_immersion(const Vector& p, int octaves) const {
    if (counters_ != nullptr) {
        counters_->field_evaluations += width;
    }
    Float depth = 1.0f - length(product(p, Vector(per_radius_)));
    Vector q = fma(p, 0.8f, Vector(0.31f, 0.57f, 0.73f));
    float amplitude = 0.52f * cloud_.billows;
    // Octaves only take away, so a point that is well outside needs no more of them.
    Mask open = Mask::from_bits(amplitude > 0 ? all_lanes : 0);
    for (int i = 0; i < octaves && any(open); ++i, amplitude *= 0.47f) {
        const Float billow =
            abs(noise(q, std::int32_t((std::uint32_t(cloud_.seed) * 8 + i) * 0x9e3779b1U)));
        depth = select(open, fma(min(fma(billow, 2.2f, -1.0f), 0.0f), amplitude, depth), depth);
        open = open & (depth > -0.05f);
        q = Vector(fma(q.y, 1.76f, q.z * 1.32f), fma(q.z, 1.76f, q.y * -1.32f), q.x * 2.2f);
    }
    return depth;
}

Float CloudVolume::compute_extinction(Float immersion) const {
    return smoothstep(0, softness_, immersion) * cloud_.extinction;
}

float CloudVolume::get_immersion_for_density(float thickness) const {
    return softness_ * (0.5f - std::sin(std::asin(1 - 2 * thickness) / 3));
}

/// Narrows rays to the ellipsoid.
Mask CloudVolume::clip(MarchPacket& m) const {
    const Vector origin = product(m.origin, Vector(per_radius_));
    const Vector direction = product(m.direction, Vector(per_radius_));
    const Float per_speed_squared = 1.0f / dot(direction, direction);
    const Float middle = -dot(origin, direction) * per_speed_squared;
    const Vector nearest = fma(direction, middle, origin);
    const Float half = sqrt(max(1.0f - dot(nearest, nearest), 0.0f) * per_speed_squared);
    m.t = max(m.t, middle - half);
    m.t_end = min(m.t_end, middle + half);
    return m.t < m.t_end;
}

/// A few samples, which are further apart and coarser the further they are from the point.
Float CloudVolume::compute_sun_optical_depth(const Vector& p, const Float3& toward_sun) const {
    MarchPacket ray{.origin = p, .direction = toward_sun, .t = 0.0f, .t_end = max_extent};
    clip(ray);
    const Float path_length = max(ray.t_end, 0.0f);
    Float sum = 0.0f;
    float from = 0;
    for (const float to : {0.04f, 0.12f, 0.26f, 0.5f, 1.0f}) {
        const int octaves = to < 0.2f ? cloud_octave_count - 1 : coarse_cloud_octave_count;
        // The octaves that are left out would take away about this much.
        const float missing = cloud_.billows * (to < 0.2f ? 0.014f : 0.045f);
        const Float depth =
            compute_immersion(fma(ray.direction, path_length * ((from + to) / 2), p), octaves);
        // Each sample stands for a stretch of the way, so it sees a softer edge.
        const Float blur = path_length * ((to - from) * 0.5f * cloud_.billows);
        sum = fma(compute_extinction((depth - missing) * softness_ / (blur + softness_)), to - from,
                  sum);
        from = to;
    }
    return sum * path_length;
}

CloudSample CloudVolume::integrate(MarchPacket m, Mask lanes, const Float3& toward_sun,
                                   bool shadows) const {
    CloudSample sample;
    lanes = lanes & clip(m);
    const Float fine_step = max((m.t_end - m.t) * (1 / max_cloud_steps), viewing_step);
    // Thin edges glow when the sun is behind them.
    const Float facing = max(dot(m.direction, Vector(toward_sun)), 0.0f);
    const Float direct_weight = fma(raise_to_power(facing, 8), 1.5f, 0.6f);
    // From the entry, so that steps are not lost in the rounding of a large t.
    const Vector entry = select(lanes, m.get_position(), Vector(0.0f, 0.0f, 0.0f));
    const Float path_length = m.t_end - m.t;
    for (Float t = 0.0f; any(lanes);) {
        const Float step = select(lanes, min(fine_step, path_length - t), 0.0f);
        const Vector p = fma(m.direction, fma(step, 0.5f, t), entry);
        const Float depth = compute_immersion(p, cloud_octave_count);
        if (any(lanes & (depth > 0.0f))) {
            const Float opacity =
                sample.transmittance * (1.0f - exp(-compute_extinction(depth) * step));
            const Float shade = shadows ? compute_sun_optical_depth(p, toward_sun) : Float(0.0f);
            // The second term stands for light that has been scattered many times.
            const Float sun = fma(exp(-shade), direct_weight, 0.4f / fma(shade, 0.3f, 1.0f));
            sample.sunlight = fma(opacity, sun, sample.sunlight);
            sample.skylight = fma(opacity, fma(depth, -0.8f, 1.0f), sample.skylight);
            sample.weighted_t = fma(opacity, m.t + t, sample.weighted_t);
            sample.transmittance = sample.transmittance - opacity;
        }
        // Skipping whole steps keeps the samples where they would have been, and so adds no bands.
        const Float skipped = floor(max(-depth, 0.0f) / (fine_step * max_gradient_));
        t = select(lanes, fma(max(skipped, 1.0f), fine_step, t), t);
        lanes = lanes & (t < path_length) & (sample.transmittance > min_transmittance);
    }
    return sample;
}

Float CloudVolume::compute_transmittance(MarchPacket m, Mask lanes, bool coarse) const {
    lanes = lanes & clip(m);
    const Vector entry = select(lanes, m.get_position(), Vector(0.0f, 0.0f, 0.0f));
    const Float path_length = select(lanes, m.t_end - m.t, 0.0f);
    const Float fine_step =
        max(path_length * (1 / max_cloud_steps), coarse ? sky_step : shadow_step);
    Float optical_depth = 0.0f;
    for (Float t = 0.0f; any(lanes); t = t + fine_step) {
        const Float step = select(lanes, min(fine_step, path_length - t), 0.0f);
        const Float depth =
            compute_immersion(fma(m.direction, fma(step, 0.5f, t), entry),
                              coarse ? coarse_cloud_octave_count : cloud_octave_count);
        optical_depth = fma(compute_extinction(depth), step, optical_depth);
        lanes = lanes & (t + fine_step < path_length) & (optical_depth < 7.0f);
    }
    return exp(-optical_depth);
}

void CloudSurface::compute_distances(const PointBatch& points, float* values) const {
    for (int offset = 0; offset < points.count; offset += width) {
        const Float depth =
            volume_.compute_immersion(Vector::load(points.position, offset), cloud_octave_count);
        ((level_ - depth) / volume_.get_max_gradient()).store(values + offset);
    }
}

void CloudSurface::evaluate_materials(const PointBatch& points,
                                      MaterialSampleBatch& samples) const {
    for (int offset = 0; offset < points.count; offset += width) {
        samples.set(offset, to_vector(color_) * 0.8f, 0.0f, 1.0f);
    }
}

}  // namespace sunlit::kernel
