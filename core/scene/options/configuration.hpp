// The typed values of all options.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <sunlit/load.hpp>
#include <sunlit/map.hpp>
#include <sunlit/save.hpp>
#include <sunlit/settings.hpp>
#include <sunlit/solar.hpp>
#include <vector>

#include "core/scene/parts/part_edits.hpp"

namespace sunlit {

inline constexpr int max_frame_count = 100'000;

enum class ColorBy : std::uint8_t { rgb, height, intensity, classification, part };

/// What is done to a scene between loading and preparing it.
struct SceneEdits {
    std::optional<Up> up;
    /// Whether `up` is `auto` by request, and so applies to every format.
    bool detects_up = false;
    PartEdits parts;
    ColorBy color_by = ColorBy::rgb;
    std::optional<double> point_radius;
    std::optional<PointShape> point_shape;
    std::string drape_file;
};

/// The real sun; see core/scene/sun_sequence.hpp.
struct SunClock {
    /// The values of `sun-at`; empty if the sun is set another way.
    std::vector<std::string> time_texts;
    std::string time_zone;
    std::optional<double> stated_north_degrees;
    // `locate_sun` sets these once the scene is known.
    std::vector<PlaceAndTime> times;
    double north_degrees = 0;
};

struct AovRequest {
    LayerKind kind;
    std::string pattern;
};

/// A pattern is a file name that may hold placeholders such as {model}.
struct BatchOptions {
    std::string output_pattern;
    std::vector<AovRequest> aovs;
    std::string statistics_file;
    std::string config_file;
    bool is_quiet = false;
    bool is_strict = false;
    bool resumes = false;
    bool merges = false;

    std::optional<int> turntable_frame_count;
    std::optional<int> sun_sweep_frame_count;
    std::string cameras_path;
    /// The number of poses in it, once the planner has read it.
    std::optional<int> camera_count;
    std::optional<int> view_count;
    int seed = 0;
    std::string camera_export_path;
    double depth_scale = 1000;
    /// The first and the last frame to render.
    std::optional<std::array<int, 2>> frame_range;
    double frames_per_second = 24;

    std::string reference_pattern;
    std::string difference_pattern;
    int tolerance_levels = 2;
    double tolerance_percent = 0.01;

    std::optional<int> thread_count;
    std::string isa;
    bool is_thorough = false;
    int repeat_count = 1;
};

struct Configuration {
    RenderOptions image;
    LoadOptions load;
    SceneEdits edits;
    BatchOptions batch;
    bool has_resolution = false;
    /// Replaces the source of `image.environment` when the scene is loaded.
    std::string environment_file;
    /// Selects one of `Scene::cameras`, unless it is empty.
    std::string camera_name;
    SunClock sun_clock;
    bool is_map = false;
    /// Set for a map once the scene is known.
    std::optional<MapGrid> map_grid;
    /// The values of the options of type `path` that are not `batch` options: files that are read.
    std::vector<std::filesystem::path> resource_files;
};

/// Applies layers of settings to `base`, each overriding those before it. Throws an Error that
/// names the setting if its name or value is invalid, or if it contradicts another of its layer.
Configuration resolve_settings(const std::vector<Settings>& layers, Configuration base = {});

}  // namespace sunlit
