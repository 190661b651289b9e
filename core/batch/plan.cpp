#include "core/batch/plan.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/batch/file_patterns.hpp"
#include "core/batch/frame_sequence.hpp"
#include "core/io/scene_file/scene_file.hpp"

namespace sunlit::batch {

namespace fs = std::filesystem;

BatchPlan start_plan(const Settings& settings) {
    BatchPlan plan{.settings = settings};
    if (const std::string file = resolve_settings({settings}).batch.config_file; !file.empty()) {
        plan.config_settings = read_settings_file(file);
    }
    return plan;
}

std::vector<ModelFile> add_models(BatchPlan& plan, const std::vector<std::string>& inputs) {
    if (inputs.empty()) {
        throw Error("there is no input");
    }
    const BatchOptions options = resolve_plan_settings(plan).batch;
    std::vector<ModelFile> files = find_model_files(inputs, options.config_file, plan.diagnostics);
    for (const ModelFile& model : files) {
        if (plan.models.empty() || !options.merges) {
            plan.models.push_back({.settings_files = find_settings_files(model.file)});
        }
        plan.models.back().files.push_back(model.file);
    }
    files.resize(plan.models.size());
    return files;
}

std::vector<Settings> read_model_settings(const BatchPlan& plan, const PlannedModel& model) {
    std::vector<Settings> layers{plan.config_settings};
    for (const fs::path& file : model.settings_files) {
        layers.push_back(read_settings_file(file));
    }
    layers.push_back(plan.settings);
    return layers;
}

Diagnostic make_diagnostic(Diagnostic::Severity severity, const PlannedModel& model,
                           const std::string& message) {
    const auto named = std::ranges::find_if(
        model.files, [&](const fs::path& file) { return message.starts_with(file.string()); });
    if (named != model.files.end()) {
        return {severity, *named, message};
    }
    return {severity, model.files.front(), model.files.front().string() + ": " + message};
}

Configuration resolve_plan_settings(const BatchPlan& plan) {
    Configuration configuration = resolve_settings({plan.config_settings, plan.settings});
    if (!plan.cameras.empty()) {
        configuration.batch.camera_count = plan.cameras.size();
    }
    return configuration;
}

bool has_automatic_names(const BatchOptions& options) {
    const std::string& output = options.output_pattern;
    std::error_code ignored;
    return output.empty() || output.ends_with('/') ||
           (output != "-" && fs::is_directory(output, ignored));
}

bool writes_animation(const Configuration& configuration) {
    const std::string& output = configuration.batch.output_pattern;
    return count_frames(configuration) > 1 && get_extension(output) == ".webp" &&
           !output.contains(frame_placeholder) && !output.contains(camera_placeholder) &&
           !output.contains(time_placeholder) && !has_automatic_names(configuration.batch);
}

std::vector<fs::path> list_outputs(const PlannedFrame& frame) {
    std::vector<fs::path> files = frame.aovs;
    files.push_back(frame.output);
    return files;
}

}  // namespace sunlit::batch
