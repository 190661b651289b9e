// Inferring the up axis from the comment in which an exporter names itself.
#pragma once

#include <optional>
#include <sunlit/scene.hpp>

#include "core/io/file/input_file.hpp"

namespace sunlit {

/// The up axis that the exporter of an OBJ file uses by default, if it is known and if few
/// of its users change it.
std::optional<Up> find_exporter_up_axis(const InputFile& source);

}  // namespace sunlit
