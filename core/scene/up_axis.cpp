#include "core/scene/up_axis.hpp"

#include <algorithm>

#include "core/scene/primitive_sampler.hpp"

namespace sunlit {
namespace {

constexpr std::size_t max_up_sample_count = 8192;

/// How a model would look if one axis were up. Areas are fractions of its box's footprint.
struct AxisProfile {
    /// Level faces at the bottom of the box that face up, those that face down, and those at the
    /// top.
    double floor_area = 0;
    double base_area = 0;
    double top_area = 0;
    /// The net area that faces up: 1 for a height field, and 0 for a closed surface.
    double projected_area = 0;
    /// The fraction of the points in the densest slab near the bottom.
    double ground_point_fraction = 0;
    /// The height, relative to the longer side of the footprint.
    double aspect_ratio = 0;
    double footprint_side = 0;
    bool starts_at_zero = false;
    bool is_centered = false;

    [[nodiscard]] double get_bottom_area() const { return floor_area + base_area; }
};

AxisProfile make_axis_profile(const std::vector<PrimitiveSample>& samples, double sample_weight,
                              const Bounds& bounds, int axis) {
    const Vec3 size = bounds.size();
    const int depth_axis = 3 - axis;
    const double footprint_side = std::max(size.x, size[depth_axis]);
    const double area_weight = sample_weight / std::max(size.x * size[depth_axis], 1e-300);
    AxisProfile profile{.aspect_ratio = size[axis] / footprint_side,
                        .footprint_side = footprint_side,
                        .starts_at_zero = std::abs(bounds.lower[axis]) < 0.004 * size[axis],
                        .is_centered = std::abs(bounds.centre()[axis]) < 0.3 * size[axis]};
    // Real ground slopes, so a slab is several layers thick.
    constexpr int layer_count = 40;
    constexpr int slab_layer_count = 4;
    std::array<int, layer_count / 5> slab_point_counts{};
    for (const PrimitiveSample& sample : samples) {
        const double height = (sample.bounds.centre()[axis] - bounds.lower[axis]) / size[axis];
        const double area = sample.area_vector[axis] * area_weight;
        profile.projected_area += area;
        if (sample.is_point()) {
            for (int slab = 0; slab < std::ssize(slab_point_counts); ++slab) {
                const double layer = height * layer_count - slab;
                slab_point_counts[slab] += layer >= 0 && layer < slab_layer_count ? 1 : 0;
            }
        } else if (sample.is_perpendicular_to(axis)) {
            profile.floor_area += area > 0 && height < 0.1 ? area : 0;
            profile.base_area += area < 0 && height < 0.01 ? -area : 0;
            profile.top_area += height > 0.99 ? std::abs(area) : 0;
        }
    }
    profile.ground_point_fraction = 1.0 * std::ranges::max(slab_point_counts) / samples.size();
    return profile;
}

/// Eastings and northings are far larger than both the model and any height on the Earth.
bool has_map_coordinates(const Bounds& bounds, int axis) {
    const Vec3 center = bounds.centre();
    const double northing = std::abs(center[3 - axis]);
    return northing > 20'000 && northing > 3 * bounds.size()[3 - axis] &&
           std::abs(center[axis]) < std::min(30'000.0, northing / 10);
}

/// Why `up` is the up axis rather than `other`, or nothing.
std::string_view find_ground_evidence(const AxisProfile& up, const AxisProfile& other) {
    // A sheet that faces the viewer and a floor that lies flat cannot be told apart.
    if (!(up.aspect_ratio > 0.005) || !(other.aspect_ratio > 0.005)) {
        return {};
    }
    if (up.ground_point_fraction > 0.35 && up.ground_point_fraction < 0.95 &&
        up.ground_point_fraction > 3 * other.ground_point_fraction) {
        return "most of its points lie on or above a ground plane";
    }
    if (up.floor_area > 0.6 && other.get_bottom_area() < 0.1) {
        return "it stands on a ground plane";
    }
    if (up.projected_area > 0.9 && up.aspect_ratio < 0.3 && up.footprint_side >= 50 &&
        other.get_bottom_area() < 0.1) {
        return "it is a terrain";
    }
    // A plaque has a flat back and little depth, and an extrusion has two flat ends.
    if (other.get_bottom_area() > 0.002 || other.starts_at_zero || up.aspect_ratio < 0.3 ||
        up.top_area > 0.5 * up.get_bottom_area() + 0.002) {
        return {};
    }
    if (up.base_area > 0.05) {
        return "it has a flat base";
    }
    return up.starts_at_zero && other.is_centered ? "it stands on the origin" : "";
}

}  // namespace

std::optional<UpAxisEvidence> detect_up_axis(const Scene& scene) {
    const PrimitiveSampler sampler(scene);
    const std::vector<PrimitiveSample> samples =
        sampler.sample(0, sampler.get_count(), max_up_sample_count);
    if (samples.empty()) {
        return std::nullopt;
    }
    Bounds bounds;
    if (samples.front().is_point()) {
        bounds = compute_trimmed_bounds(samples, 0.005);
    } else {
        for (const PrimitiveSample& sample : samples) {
            bounds.grow(sample.bounds);
        }
    }
    for (const Up up : {Up::y, Up::z}) {
        if (has_map_coordinates(bounds, up == Up::y ? 1 : 2)) {
            return UpAxisEvidence{up, "it has map coordinates"};
        }
    }
    const double sample_weight = std::max(1.0, 1.0 * sampler.get_count() / max_up_sample_count);
    const AxisProfile y = make_axis_profile(samples, sample_weight, bounds, 1);
    const AxisProfile z = make_axis_profile(samples, sample_weight, bounds, 2);
    const std::string_view y_reason = find_ground_evidence(y, z);
    const std::string_view z_reason = find_ground_evidence(z, y);
    if (y_reason.empty() != z_reason.empty()) {
        return y_reason.empty() ? UpAxisEvidence{Up::z, z_reason} : UpAxisEvidence{Up::y, y_reason};
    }
    if (scene.up_hint) {
        return UpAxisEvidence{*scene.up_hint, "that is its exporter's convention"};
    }
    return std::nullopt;
}

}  // namespace sunlit
