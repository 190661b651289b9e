// Loading the modules that wrap optional libraries.
#pragma once

#include <string_view>

namespace sunlit {

/// The address of the symbol `sunlit_module_functions` of the module `file_name`, which stays
/// loaded. On failure throws an Error that starts with `requirement`.
const void* load_module_functions(std::string_view file_name, std::string_view requirement);

}  // namespace sunlit
