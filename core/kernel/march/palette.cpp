#include "core/kernel/march/palette.hpp"

#include "core/kernel/march/noise.hpp"

namespace sunlit::kernel {
namespace {

/// Patches of about 1 / `frequency`, which fade away as they shrink below a pixel.
Float sample_patches(const LandSample& land, float frequency) {
    const Float x = fma(land.x, 0.8f * frequency, land.z * (0.6f * frequency));
    const Float z = fma(land.z, 0.8f * frequency, land.x * (-0.6f * frequency));
    return noise(x, z, std::int32_t(frequency)).value *
           smoothstep(1.0f, 0.3f, land.footprint * frequency);
}

/// Evenly spaced colors from 0 to 1.
Vector sample_ramp(std::initializer_list<Color> stops, Float position) {
    Vector color = to_vector(*stops.begin());
    Float along = position * float(stops.size() - 1);
    for (const Color* stop = stops.begin() + 1; stop != stops.end(); ++stop, along = along - 1.0f) {
        color = mix(color, to_vector(*stop), clamp(along, 0.0f, 1.0f));
    }
    return color;
}

Vector compute_alpine_color(const LandSample& land) {
    const Float broad = sample_patches(land, 7);
    const Float medium = sample_patches(land, 37);
    const Float fine = sample_patches(land, 260);
    const Float altitude = land.altitude + broad * 0.10f + medium * 0.05f;
    const Float flatness = land.flatness + medium * 0.05f + fine * 0.04f;

    const Vector meadow = mix(Vector(0.105f, 0.175f, 0.035f), Vector(0.23f, 0.20f, 0.075f),
                              smoothstep(0.10f, 0.50f, altitude));
    const Vector forest = Vector(0.022f, 0.058f, 0.022f) * fma(fine, 1.3f, 1.0f);
    const Float wooded =
        smoothstep(-0.06f, 0.02f,
                   broad * 0.7f + medium * 0.4f + fine * 0.25f + (0.97f - land.flatness) * 0.6f) *
        smoothstep(0.36f, 0.27f, altitude + fine * 0.06f);
    const Vector rock = mix(Vector(0.13f, 0.115f, 0.105f), Vector(0.31f, 0.27f, 0.225f),
                            clamp(0.5f + medium * 0.6f + fine * 0.5f, 0.0f, 1.0f));
    const Float bare =
        smoothstep(0.70f, 0.64f, flatness - smoothstep(0.2f, 0.55f, altitude) * 0.3f);
    const Float snow =
        smoothstep(0.0f, 0.03f, min(altitude - 0.55f, 0.25f) * 1.2f + flatness - 0.76f);
    return mix(mix(mix(meadow, forest, wooded), rock, bare), Vector(0.86f, 0.88f, 0.92f), snow);
}

Vector compute_desert_color(const LandSample& land) {
    const Float medium = sample_patches(land, 29);
    const Float level = land.altitude + sample_patches(land, 5) * 0.03f + medium * 0.008f;
    const Float strata =
        noise(level * 14.0f, 0.5f, 1).value + noise(level * 55.0f, 0.5f, 2).value * 0.6f;
    const Vector rock = sample_ramp(
        {{0.22f, 0.07f, 0.035f}, {0.46f, 0.17f, 0.07f}, {0.62f, 0.38f, 0.22f}}, strata + 0.5f);
    const Vector sand = Vector(0.58f, 0.36f, 0.18f) * fma(medium, 0.25f, 1.0f);
    return mix(rock, sand, smoothstep(0.84f, 0.96f, land.flatness - land.altitude * 0.12f));
}

Vector compute_atlas_color(const LandSample& land) {
    const Vector tint = sample_ramp({{0.10f, 0.23f, 0.10f},
                                     {0.23f, 0.35f, 0.13f},
                                     {0.50f, 0.48f, 0.21f},
                                     {0.52f, 0.35f, 0.16f},
                                     {0.40f, 0.26f, 0.17f},
                                     {0.52f, 0.46f, 0.42f},
                                     {0.86f, 0.86f, 0.86f}},
                                    land.altitude);
    return mix(tint, Vector(0.33f, 0.28f, 0.24f), smoothstep(0.82f, 0.5f, land.flatness) * 0.6f);
}

}  // namespace

Vector compute_land_color(Palette palette, const LandSample& land) {
    switch (palette) {
        case Palette::alpine:
            return compute_alpine_color(land);
        case Palette::desert:
            return compute_desert_color(land);
        default:
            return compute_atlas_color(land);
    }
}

}  // namespace sunlit::kernel
