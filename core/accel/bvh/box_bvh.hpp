// A top-level BVH: one over the boxes of whole objects.
#pragma once

#include <span>

#include "core/accel/bvh/build.hpp"

namespace sunlit::bvh {

/// The most boxes for which the depth stays within `max_depth`.
inline constexpr std::size_t max_box_count = (1 << 24) - 1;

/// Each leaf is one box, `NodeRef{index in boxes, 1}`, so `primitive_indices` is empty. There must
/// be 1 to `max_box_count` boxes, all finite and non-empty.
Bvh build_box_bvh(std::span<const Aabb> boxes, const BuildKernel& kernel);

}  // namespace sunlit::bvh
