// The pyramid of lowest and highest points through which rays cross a height map.
#pragma once

#include <sunlit/fields.hpp>

#include "core/abi/field_views.hpp"

namespace sunlit {

/// Builds the pyramid for a view that has all but its pyramid's members, and sets those. The
/// result, two bytes a sample, must outlive the view.
Buffer<std::int32_t> build_pyramid(kernel::HeightMapView& map);

}  // namespace sunlit
