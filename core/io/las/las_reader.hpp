// Reading lidar points from a LAS or LAZ file.
#pragma once

#include "core/io/mesh/readers.hpp"

namespace sunlit {

/// A point cloud with Z up, georeferenced if the file names its CRS. Withheld points are NaN.
/// Throws Error.
Scene read_las(const InputFile& source, const ReadOptions& options);

}  // namespace sunlit
