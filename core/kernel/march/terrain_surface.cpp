#include "core/kernel/march/terrain_surface.hpp"

#include <utility>

#include "core/kernel/march/noise.hpp"
#include "core/kernel/march/palette.hpp"

namespace sunlit::kernel {
namespace {

/// The slope of an octave, for each unit of amplitude and frequency, that rays allow for.
/// The rare steeper spot is stepped into, and then found by refinement.
constexpr float octave_slope = 1.5f;
constexpr float base_frequency = 0.45f;
/// The first octave's, relative to the second's.
constexpr float lowland_amplitude = 0.3f;

}  // namespace

/// Adds up the octaves under a batch of points. Each octave is pushed downhill by the ones before
/// it, which draws its creases out into gullies, and is damped in valleys, as if they had silted
/// up.
class TerrainSurface::Summation {
public:
    Summation(const TerrainSurface& surface, const PointBatch& points)
        : surface_(surface), points_(points) {
        for (int offset = 0; offset < points.count; offset += width) {
            fma(Float::load(points.position[0] + offset), base_frequency, 0.37f).store(x_ + offset);
            fma(Float::load(points.position[2] + offset), base_frequency, 0.61f).store(z_ + offset);
            Float(0.0f).store(height_ + offset);
            Float(1.0f).store(damping_ + offset);
        }
    }

    /// After each octave, `accept(offset, octave, height, uncertainty)` is told the sum so far and
    /// the maximum that may yet be added, and returns whether that packet needs more. An octave
    /// waits on the one before, so the inner loop is over packets, which do not.
    template <class Settle>
    SUNLIT_INLINE void run(const Settle& accept) {
        int pending[batch_size / width];
        int count = points_.count / width;
        for (int i = 0; i < count; ++i) {
            pending[i] = i * width;
        }
        for (int number = 0; number < surface_.terrain_.octaves; ++number) {
            const Octave octave = surface_.octaves_[number];
            const int packets = std::exchange(count, 0);
            for (int i = 0; i < packets; ++i) {
                add(pending[i], octave, number == 0);
            }
            for (int i = 0; i < packets; ++i) {
                const int offset = pending[i];
                const Mask finer_shows =
                    Float::load(points_.footprint + offset) * octave.frequency < 0.25f;
                const Float uncertainty =
                    select(finer_shows, Float::load(damping_ + offset) * octave.remainder, 0.0f);
                pending[count] = offset;
                count += accept(offset, octave, Float::load(height_ + offset), uncertainty) ? 1 : 0;
            }
        }
    }

private:
    SUNLIT_INLINE void add(int offset, const Octave& octave, bool first) {
        const SlopedNoise n =
            noise(Float::load(x_ + offset), Float::load(z_ + offset), octave.seed);
        const Float crest = max(fma(abs(n.value), -1.9f, 1.0f), 0.0f);
        const Float hill = clamp(n.value + 0.5f, 0.0f, 1.0f);
        const Float visible =
            clamp(fma(Float::load(points_.footprint + offset), -3.0f * octave.frequency, 1.5f),
                  0.0f, 1.0f);
        // The first octave only parts the ranges from the lowlands.
        const Float shape = first ? smoothstep(0.25f, 0.85f, hill)
                                  : mix(hill, crest * crest, surface_.terrain_.ridges) * visible;
        const Float damping = Float::load(damping_ + offset);
        fma(shape, damping * octave.amplitude, Float::load(height_ + offset))
            .store(height_ + offset);
        (damping * min(fma(shape, first ? 0.95f : 0.6f, first ? 0.25f : 0.74f), 1.0f))
            .store(damping_ + offset);

        const Float push = n.value * -0.2f;
        const Float x = fma(n.slope_x, push, Float::load(x_ + offset));
        const Float z = fma(n.slope_z, push, Float::load(z_ + offset));
        // Twice the frequency, and turned so that no two lattices line up.
        fma(x, 1.6f, fma(z, 1.2f, 0.31f)).store(x_ + offset);
        fma(z, 1.6f, fma(x, -1.2f, 0.77f)).store(z_ + offset);
    }

    alignas(64) float x_[batch_size];
    float z_[batch_size];
    float height_[batch_size];
    /// What the next octave will be multiplied by. It never grows.
    float damping_[batch_size];
    const TerrainSurface& surface_;
    const PointBatch& points_;
};

TerrainSurface::TerrainSurface(const TerrainView& terrain, WorkCounters* counters)
    : ImplicitSurface(counters, 1.5f), terrain_(terrain) {
    // The amplitudes add up to the height. They fall off from the second, the main ridges'.
    float total = 0;
    for (int i = 1; i < terrain.octaves; ++i) {
        total = total * terrain.roughness + 1;
    }
    float amplitude = terrain.height * lowland_amplitude / (total + lowland_amplitude);
    float frequency = base_frequency;
    float remainder = terrain.height;
    float slope_squared = 0;
    for (int i = 0; i < terrain.octaves; ++i, frequency *= 2) {
        amplitude *= i == 0 ? 1 : i == 1 ? 1 / lowland_amplitude : terrain.roughness;
        const float slope = octave_slope * amplitude * frequency * (1 + terrain.ridges);
        slope_squared += slope * slope;
        remainder = std::max(remainder - amplitude, 0.0f);
        octaves_[i] = {std::int32_t((std::uint32_t(terrain.seed) * 16 + i) * 0x9e3779b1U),
                       frequency, amplitude, remainder, 1 / std::sqrt(1 + slope_squared)};
    }
}

void TerrainSurface::compute_heights(const PointBatch& points, float* values) const {
    Summation(*this, points)
        .run([&](int offset, const Octave& /*octave*/, Float height, Float uncertainty) {
            height.store(values + offset);
            return any(uncertainty > 0.0f);
        });
}

/// High above the land the coarse octaves alone give a bound, and the rest are not computed.
void TerrainSurface::compute_distances(const PointBatch& points, float* values) const {
    unsigned settled[batch_size / width] = {};
    Summation(*this, points)
        .run([&](int offset, const Octave& octave, Float height, Float uncertainty) {
            const Float y = Float::load(points.position[1] + offset);
            const Float above = y - height - uncertainty;
            unsigned& lanes = settled[offset / width];
            store_masked(Mask::from_bits(~lanes),
                         min(above * octave.slope_cosine, y - terrain_.water_level),
                         values + offset);
            lanes |= bits((above >= uncertainty) | (uncertainty <= 0.0f));
            return lanes != all_lanes;
        });
}

/// A rising ray gains on even the steepest slope more slowly than one aimed straight at it.
float TerrainSurface::get_step_scale(const Float3& direction) const {
    constexpr float max_step_scale = 4;
    const float cosine = octaves_[terrain_.octaves - 1].slope_cosine;
    const float closing = std::sqrt(1 - cosine * cosine) * std::hypot(direction[0], direction[2]) -
                          cosine * direction[1];
    return 1 / std::max(closing, 1 / max_step_scale);
}

void TerrainSurface::compute_gradients(const PointBatch& points, BatchVectors& normals) const {
    const auto get_spacing = [&](int offset) {
        const Vector extent = abs(Vector::load(points.position, offset));
        return max(Float::load(points.footprint + offset) * 0.25f,
                   (extent.x + extent.z + 1.0f) * 0x1p-17f);
    };
    // Plane 1 is the height at each point, and planes 0 and 2 that a step along their axes.
    alignas(64) BatchVectors samples;
    for (int axis = 0; axis < 3; ++axis) {
        PointBatch moved = points;
        for (int offset = 0; offset < points.count; offset += width) {
            (Float::load(points.position[axis] + offset) + get_spacing(offset))
                .store(moved.position[axis] + offset);
        }
        compute_heights(moved, samples[axis]);
    }
    for (int offset = 0; offset < points.count; offset += width) {
        const Vector h = Vector::load(samples, offset);
        select(h.y < terrain_.water_level, Vector(0.0f, 1.0f, 0.0f),
               Vector(h.y - h.x, get_spacing(offset), h.y - h.z))
            .store(normals, offset);
    }
    count_evaluations(3 * points.count);
}

void TerrainSurface::evaluate_materials(const PointBatch& points,
                                        MaterialSampleBatch& samples) const {
    const float shore = std::clamp(terrain_.water_level, 0.0f, 0.9f * terrain_.height);
    alignas(64) float bed[batch_size];
    const bool has_water =
        *std::min_element(points.position[1], points.position[1] + points.count) <
        terrain_.water_level + 0.01f * terrain_.height;
    if (has_water) {
        compute_heights(points, bed);
    }
    for (int offset = 0; offset < points.count; offset += width) {
        const Vector p = Vector::load(points.position, offset);
        const Float footprint = Float::load(points.footprint + offset);
        const LandSample land{.altitude = (p.y - shore) / (terrain_.height - shore),
                              .flatness = Float::load(samples.shading_normal[1] + offset),
                              .x = p.x,
                              .z = p.z,
                              .footprint = footprint};
        Vector color = compute_land_color(terrain_.palette, land);
        Float wet = 0.0f;
        if (has_water) {
            const Float depth =
                (terrain_.water_level - Float::load(bed + offset)) / terrain_.height;
            const Vector water = mix(Vector(0.07f, 0.27f, 0.27f), Vector(0.015f, 0.085f, 0.17f),
                                     smoothstep(-0.015f, 0.04f, depth));
            wet = smoothstep(0.0f, 0.002f, depth);
            color = mix(color, water, wet);
        }
        samples.set(offset, color, wet * 0.8f, mix(0.8f, 0.25f, wet));
    }
}

}  // namespace sunlit::kernel
