// ASCII STL.
#pragma once

#include "core/io/mesh/readers.hpp"

namespace sunlit {

/// If the file has several solids, each is a part.
Mesh read_ascii_stl(const InputFile& source, const ReadOptions& options);

}  // namespace sunlit
