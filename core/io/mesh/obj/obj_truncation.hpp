// Distinguishing a truncated OBJ file from one that only lacks its last line terminator.
#pragma once

#include <sunlit/error.hpp>
#include <sunlit/mesh.hpp>

#include "core/io/file/input_file.hpp"

namespace sunlit {

/// The format has neither counts nor an end mark. A file that stops within a line and leaves many
/// vertices unused causes a warning, or an Error if its last index looks truncated as well.
void check_obj_truncation(const InputFile& source, const Mesh& mesh, const WarningHandler& warn);

}  // namespace sunlit
