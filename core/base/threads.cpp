#include <format>
#include <sunlit/error.hpp>
#include <sunlit/threads.hpp>

#include "parallel/pool.hpp"

namespace sunlit {

int available_threads() { return parallel::count_available_cpus(); }

void with_threads(int threads, const std::function<void()>& job) {
    if (threads < 0 || threads > max_threads) {
        throw Error(std::format("cannot run on {} threads; use 1 to {}", threads, max_threads));
    }
    parallel::with_threads(threads == 0 ? available_threads() : threads, job);
}

}  // namespace sunlit
