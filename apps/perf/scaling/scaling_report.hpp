// What `bench` and `scale` report, in each output format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/perf/scaling/scaling.hpp"

namespace sunlit::bench {

/// One way to render a frame, from brute force to the renderer on all cores.
struct OptimizationLevel {
    std::string name;
    int thread_count = 1;
    /// For the full frame; extrapolated if only a sample of the pixels was rendered.
    double seconds = 0;
    double rays_per_second = 0;
    /// How many pixels were rendered, and how many of those differ from the renderer's.
    std::size_t pixel_count = 0;
    std::size_t differing_count = 0;
    bool is_sampled = false;

    /// Rays that graze an edge may hit or miss in arithmetic of another precision.
    [[nodiscard]] bool has_same_image() const { return differing_count <= 1 + pixel_count / 200; }
};

/// One scene, or one command.
struct ScalingSection {
    std::string name;
    std::string title;
    std::vector<OptimizationLevel> levels;
    std::vector<ScalingCurve> curves;
    /// Why projections are absent or incomplete.
    std::string projection_note;
};

struct ScalingReport {
    std::string machine;
    /// Not empty if the machine was busy.
    std::string warning;
    std::vector<ScalingSection> sections;
    /// Images a second from end to end on all threads: the geometric mean over the scenes.
    std::optional<double> score;
    /// Whether the settings were the defaults and the machine idle, so that scores are comparable.
    bool is_standard_score = false;
    /// One line for each level or thread count that gave a different image.
    std::vector<std::string> mismatches;
    /// In Google Benchmark's format.
    std::string json;
};

std::string format_text(const ScalingReport& report);
std::string format_csv(const ScalingReport& report);
std::string format_svg(const ScalingReport& report);

}  // namespace sunlit::bench
