#include "parallel/pipeline.hpp"

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

namespace sunlit::parallel {

void run_pipeline(std::size_t max_item_count, bool is_ordered,
                  const std::function<Consumer()>& produce) {
    const auto producer = tbb::make_filter<void, Consumer>(tbb::filter_mode::serial_in_order,
                                                           [&](tbb::flow_control& control) {
                                                               Consumer item = produce();
                                                               if (!item) {
                                                                   control.stop();
                                                               }
                                                               return item;
                                                           });
    const auto consumer = tbb::make_filter<Consumer, void>(
        is_ordered ? tbb::filter_mode::serial_in_order : tbb::filter_mode::parallel,
        [](const Consumer& item) { item(); });
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_pipeline(max_item_count, producer & consumer, context); });
}

}  // namespace sunlit::parallel
