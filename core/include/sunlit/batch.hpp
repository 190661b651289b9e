// From input files to image files, as `sunlit render` does it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <sunlit/error.hpp>
#include <sunlit/options.hpp>
#include <sunlit/settings.hpp>
#include <vector>

namespace sunlit {

struct Diagnostic {
    enum class Severity : std::uint8_t {
        note,
        warning,
        /// An image differs from its reference.
        mismatch,
        /// An input could not be rendered.
        failure,
    };

    Severity severity = Severity::warning;
    /// Empty if it concerns no single input.
    std::filesystem::path input;
    /// One line, which names the input.
    std::string message;
};

struct PlannedFrame {
    int index = 0;
    std::filesystem::path output;
    /// One for each `aov` setting.
    std::vector<std::filesystem::path> aovs;
    /// Both are empty unless the image is to be compared.
    std::filesystem::path reference;
    std::filesystem::path difference;
    /// Whether `resume` found its files up to date.
    bool is_done = false;
};

struct PlannedModel {
    /// Several under `merge`, else one.
    std::vector<std::filesystem::path> files;
    /// The MODEL.sunlit.toml files that apply to it.
    std::vector<std::filesystem::path> settings_files;
    std::vector<PlannedFrame> frames;
};

struct PlannedCamera : NamedCamera {
    int width = 0;
    int height = 0;
};

struct BatchPlan {
    Settings settings;
    /// Those of the `config` file.
    Settings config_settings;
    std::vector<PlannedModel> models;
    /// Those of the `cameras` setting, by frame index.
    std::vector<PlannedCamera> cameras;
    /// Whether several frames may go to one stream or animation, and so in order.
    bool is_sequential = false;
    /// About the files that were skipped or spared.
    std::vector<Diagnostic> diagnostics;
    double planning_seconds = 0;
};

/// Lists the frames and names their files; it writes nothing. Inputs are files or directories. No
/// two outputs share a name, and none replaces a file that the batch reads. Throws Error.
BatchPlan plan_batch(const std::vector<std::string>& inputs, const Settings& settings);

/// Either function may be empty. One thread at a time calls them.
struct BatchObserver {
    /// Receives each distinct diagnostic once, those of the plan included.
    std::function<void(const Diagnostic&)> report;
    /// Receives the finished fraction of the whole batch.
    std::function<void(double)> progress;
};

struct BatchResult {
    /// Whether no input failed and, under `strict`, there was no warning.
    bool succeeded = true;
    std::size_t image_count = 0;
    /// Images that `resume` found done.
    std::size_t skipped_count = 0;
    std::size_t mismatch_count = 0;
    std::size_t failure_count = 0;
    std::uint64_t triangle_count = 0;
    /// Set if exactly one image was written to a file.
    std::filesystem::path only_output;
    /// Phases are summed over models and frames; where they overlap they exceed the total.
    double load_seconds = 0;
    double build_seconds = 0;
    double render_seconds = 0;
    double write_seconds = 0;
    double total_seconds = 0;
};

/// Renders and writes the frames, then the statistics. An input that fails is reported to the
/// observer, and the others finish. Throws Error if the statistics cannot be written.
BatchResult run_batch(const BatchPlan& plan, const BatchObserver& observer = {});

}  // namespace sunlit
