// The values of {model} and {path}: names that tell the inputs apart.
#pragma once

#include <functional>

#include "core/batch/input_files.hpp"

namespace sunlit::batch {

enum class NameKind : std::uint8_t { model, path };

/// Each file's stem or relative path, lengthened where another file has the same, even on a file
/// system that ignores case. So that adding a file renames no earlier output, the oldest of the
/// files that compete for a name keeps it if `has_output(name)`.
std::vector<std::string> assign_model_names(
    const std::vector<ModelFile>& models, NameKind kind,
    const std::function<bool(const std::string& name)>& has_output);

}  // namespace sunlit::batch
