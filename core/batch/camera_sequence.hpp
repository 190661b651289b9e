// The frames that `cameras` and `views` ask for, and the export of any batch's poses.
#pragma once

#include <sunlit/render.hpp>

#include "core/batch/statistics.hpp"
#include "core/scene/options/configuration.hpp"

namespace sunlit::batch {

/// Reads the file of `cameras` into `plan.cameras`, and returns the files that belong to it. A
/// `resolution` setting scales the intrinsics. Throws Error.
std::vector<std::filesystem::path> read_planned_cameras(BatchPlan& plan,
                                                        const Configuration& configuration);

/// Gives `options` the pose of frame `frame_index`, if the batch has poses.
void apply_frame_pose(RenderOptions& options, const BatchPlan& plan, const BatchOptions& batch,
                      const PreparedScene& scene, int frame_index);

/// Writes the poses of the logged frames to the path of `export-cameras`. Throws Error.
void export_cameras(const BatchPlan& plan, const BatchLog& log, const std::filesystem::path& path);

}  // namespace sunlit::batch
