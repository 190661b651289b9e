// Locating the helper programs and modules that are loaded on first use.
#pragma once

#include <filesystem>
#include <string_view>

namespace sunlit {

/// The path of a target that CMake's `sunlit_add_runtime_file` registered, in the build tree or
/// under the installation prefix. Throws an Error that names `file_name` and the searched
/// directories.
std::filesystem::path find_runtime_file(std::string_view file_name);

}  // namespace sunlit
