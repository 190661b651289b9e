// The local time of each frame, for file names and statistics.
#pragma once

#include <array>

#include "core/batch/plan.hpp"

namespace sunlit::batch {

bool uses_time_placeholder(const BatchOptions& options);

/// The values of {time}, one for each sun. This loads the model if they depend on it. Throws Error.
std::vector<std::string> format_frame_times(const BatchPlan& plan, const PlannedModel& model);

/// For `Record::time`.
std::array<char, 32> format_record_time(const Configuration& configuration, int frame_index);

/// Warns of times at night. Throws Error if a model's own files list times that the plan, which
/// does not read those files, has no frames for.
void validate_sun_times(const Configuration& model, const Configuration& plan,
                        const WarningHandler& warn);

}  // namespace sunlit::batch
