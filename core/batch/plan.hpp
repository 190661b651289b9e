// What planning, execution and inspection share about a plan.
#pragma once

#include <sunlit/batch.hpp>

#include "core/batch/input_files.hpp"
#include "core/scene/options/configuration.hpp"

namespace sunlit::batch {

/// A plan with its settings, and no models yet. Throws Error.
BatchPlan start_plan(const Settings& settings);

/// Adds the models that `inputs` stand for, without frames. Returns the first file of each.
std::vector<ModelFile> add_models(BatchPlan& plan, const std::vector<std::string>& inputs);

/// The layers of the `config` file, of the model's own files and of the caller. Throws Error.
std::vector<Settings> read_model_settings(const BatchPlan& plan, const PlannedModel& model);

/// Starts the message with the model's file, unless it already does.
Diagnostic make_diagnostic(Diagnostic::Severity severity, const PlannedModel& model,
                           const std::string& message);

/// The settings of the `config` file and of the caller, without those of any model.
Configuration resolve_plan_settings(const BatchPlan& plan);

/// Whether the output names at most a directory, and leaves the file names to the planner.
bool has_automatic_names(const BatchOptions& options);

/// Whether all frames of a model go into one animated WebP file.
bool writes_animation(const Configuration& configuration);

/// The files that are written for a frame, whatever its comparison finds.
std::vector<std::filesystem::path> list_outputs(const PlannedFrame& frame);

}  // namespace sunlit::batch
