// Checks on what a caller asks of a render.
#pragma once

#include <sunlit/options.hpp>

namespace sunlit {

/// Throws Error, naming the option and what would work.
void validate_options(const RenderOptions& options);

}  // namespace sunlit
