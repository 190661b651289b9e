// The sun's shadows at every sample of a height map, in time linear in the number of samples.
#pragma once

#include <cstdint>
#include <sunlit/buffer.hpp>

#include "core/abi/field_views.hpp"

namespace sunlit {

/// For each sample of `row_count` rows from `first_row`, 1 if the map hides the sun from it, else
/// 0. `to_sun` is in the map's local space. The edge of a shadow is within a cell of the traced
/// one, and no value depends on the range of rows.
Buffer<std::uint8_t> sweep_shadows(const kernel::HeightMapView& map, Vec3 to_sun, int first_row,
                                   int row_count);

}  // namespace sunlit
