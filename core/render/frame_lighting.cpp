#include "core/render/frame_lighting.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/color_math.hpp"
#include "core/render/light_meter.hpp"

namespace sunlit {
namespace {

/// With the studio's light, it brings a white surface that faces the sun to just under 1.
constexpr float sun_strength = 0.7f;

bool contains_point(const Bounds& bounds, Vec3 point) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
        return point[axis] >= bounds.lower[axis] && point[axis] <= bounds.upper[axis];
    });
}

/// Meters only a view that may be of an interior.
MeterReading meter_view(const PreparedScene::Data& scene, const PathSampler& sampler, int bounces) {
    const kernel::FrameParameters& frame = sampler.frame;
    if (frame.section.casts_shadows) {
        return meter_light(sampler, true, bounces);
    }
    const bool is_inside =
        !frame.camera.orthographic &&
        contains_point(scene.bounds, scene.space.to_scene(frame.camera.position));
    return is_inside ? meter_light(sampler, false, bounces) : MeterReading{};
}

/// The gain that keeps an image of any brightness from outshining the built-in environments.
float compute_image_gain(const RenderOptions& options, float sky_irradiance) {
    constexpr float max_sky_irradiance = 1.05f;
    return std::holds_alternative<EnvironmentPreset>(options.environment.source)
               ? 1
               : max_sky_irradiance / std::max(sky_irradiance, max_sky_irradiance);
}

}  // namespace

kernel::Lighting make_lighting(const PreparedScene::Data& scene, const RenderOptions& options,
                               const View& view, bool has_ground) {
    const bool is_plain = options.preset == Preset::plain;
    const Vec3 up = get_up_vector(scene.up);
    const double sun_height = dot(view.sun_direction, up);
    const Color paper{0.96f, 0.96f, 0.96f};
    const Background background =
        options.background.value_or(Background{is_plain ? Color{} : paper});
    const Bounds working{scene.space.to_working(scene.bounds.lower),
                         scene.space.to_working(scene.bounds.upper)};
    const std::optional<double> ground_height =
        options.ground_height ? options.ground_height : scene.subject.ground_height;
    const Vec3 lowest_corner = dot(working.size(), up) < 0 ? working.upper : working.lower;
    const Vec3 ground = ground_height ? scene.space.to_working(up * *ground_height) : lowest_corner;
    kernel::Lighting lighting{
        .up = to_float3(up),
        .sun_direction = to_float3(view.sun_direction),
        .sun = is_plain ? options.sun.color.value_or(Color{1, 1, 1})
                        : options.sun.color.value_or(
                              compute_sun_color(options.environment, float(sun_height))) *
                              sun_strength,
        .is_lit = options.preset != Preset::unlit,
        .background = background.color,
        .transparent = background.transparent,
        .shows_environment = background.shows_environment && !background.transparent && !is_plain,
        .has_background = options.background.has_value(),
        .shadows = options.shadows,
        .has_color = options.color.has_value(),
        .color = options.color.value_or(Color{1, 1, 1}),
        .has_ground = has_ground && (options.shadows || !is_plain),
        // Just below the model, so that a face that lies on it does not flicker through.
        .ground_height = float(dot(ground, up) - 1e-5 * length(working.size()))};
    if (lighting.has_ground && sun_height < 0 &&
        dot(scene.space.to_working(view.position), up) > lighting.ground_height) {
        lighting.sun = {};
    }
    return lighting;
}

FrameLighting::FrameLighting(const PreparedScene::Data& scene, const RenderOptions& options,
                             kernel::FrameParameters& frame, WorkCounters* counters,
                             const std::function<void()>& poll) {
    kernel::Lighting& lighting = frame.lighting;
    if (options.preset == Preset::plain) {
        frame.sampling = pattern_.emplace(options, lighting, nullptr).get_view();
        return;
    }
    const Vec3 up = to_vec3(lighting.up);
    const Vec3 north = -get_up_frame(scene.up).z;
    EnvironmentLight& environment =
        environment_.emplace(options.environment, up, north, to_vec3(lighting.sun_direction));
    frame.sampling = pattern_.emplace(options, lighting, &environment).get_view();

    // Light paths meet only triangles, and would leak through anything else.
    const Quality quality = get_quality(options.preset);
    const bool has_paths = lighting.is_lit && frame.mesh != nullptr && frame.fields == nullptr;
    const int bounces = has_paths ? options.bounces.value_or(quality.bounces) : 0;
    const PathSampler sampler{scene.kernel.light, frame, counters, poll};
    const MeterReading reading = bounces > 0 ? meter_view(scene, sampler, bounces) : MeterReading{};
    const float enclosure = reading.compute_enclosure();
    const bool is_requested = options.preset == Preset::fine || options.bounces;
    const float indirect_weight = bounces == 0   ? 0
                                  : is_requested ? 1
                                                 : std::min(2 * enclosure, 1.0f);

    const Color sky = environment.evaluate_irradiance(up);
    const AutoExposure automatic =
        options.exposure ? AutoExposure{} : compute_auto_exposure(reading);
    const float base_gain = options.exposure ? float(std::exp2(*options.exposure))
                                             : compute_image_gain(options, compute_luminance(sky));
    lighting.exposure = base_gain * automatic.gain;
    const bool has_glossy =
        lighting.is_lit &&
        (scene.has_glossy_fields || (frame.mesh != nullptr && frame.mesh->materials.has_glossy));
    if (has_glossy || indirect_weight > 0 || lighting.shows_environment) {
        environment.prepare_radiance();
    }
    // Without shadows, the sun reaches an interior at full strength.
    lighting.sun = lighting.sun * (lighting.shadows ? lighting.exposure : base_gain);
    lighting.sky = sky * lighting.exposure;
    lighting.environment = environment.get_view(lighting.exposure);
    if (has_glossy && frame.mesh != nullptr) {
        frame.sampling.max_traced_metal_roughness = quality.max_traced_metal_roughness;
        frame.sampling.max_traced_dielectric_roughness = quality.max_traced_dielectric_roughness;
    }
    frame.indirect.enclosure = enclosure;
    if (indirect_weight > 0) {
        // Indirect light comes only from where the sun really shines.
        const bool has_shadows = std::exchange(lighting.shadows, true);
        frame.indirect =
            indirect_.emplace(sampler, quality.indirect, bounces, automatic.fill_radiance)
                .get_view();
        frame.indirect.weight = indirect_weight;
        frame.indirect.enclosure = enclosure;
        lighting.shadows = has_shadows;
    }
}

}  // namespace sunlit
