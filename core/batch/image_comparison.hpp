// Image tests: comparing a frame with its reference.
#pragma once

#include <optional>
#include <sunlit/batch.hpp>

#include "core/scene/options/configuration.hpp"

namespace sunlit::batch {

/// Describes the mismatch and writes the difference image, if the images differ by more than the
/// tolerances of `options`.
std::optional<std::string> compare_with_reference(const Image& image, const Image& reference,
                                                  const PlannedFrame& frame,
                                                  const BatchOptions& options);

}  // namespace sunlit::batch
