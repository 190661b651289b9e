// Overlapping the production of items with their consumption.
#pragma once

#include <cstddef>
#include <functional>

namespace sunlit::parallel {

/// Holds one item, and consumes it when called.
using Consumer = std::function<void()>;

/// Calls `produce`, one call at a time, until it returns an empty Consumer. The consumers run
/// meanwhile: one at a time and in order if `is_ordered`, else concurrently. At most
/// `max_item_count` items exist at once. The first exception ends the pipeline and reaches the
/// caller.
void run_pipeline(std::size_t max_item_count, bool is_ordered,
                  const std::function<Consumer()>& produce);

}  // namespace sunlit::parallel
