// A batch in one process.
#include <sunlit/threads.hpp>

#include "core/batch/executor.hpp"

namespace sunlit {

BatchResult run_batch(const BatchPlan& plan, const BatchObserver& observer) {
    batch::Executor executor(plan, observer);
    BatchResult result;
    with_threads(executor.get_options().thread_count.value_or(0), [&] {
        executor.run_models();
        result = executor.finish();
    });
    return result;
}

}  // namespace sunlit
