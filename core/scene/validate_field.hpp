// Checking a field's parameters, on which the kernels then rely.
#pragma once

#include <string>
#include <sunlit/fields.hpp>

namespace sunlit {

/// Throws Error if a parameter is not finite or out of range, or a shape is past its limits.
void validate_field(const Field& field);

/// Throws Error, naming `name`, unless a height map may have this size.
void validate_height_map_size(const std::string& name, std::int64_t columns, std::int64_t rows);

/// Throws Error if a height map that rises by this many cell widths is too tall for floats.
void validate_relief(double cells);

}  // namespace sunlit
