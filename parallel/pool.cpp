#include "parallel/pool.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <optional>

#include "parallel/cpu_quota.hpp"

namespace sunlit::parallel {
namespace {

std::atomic<int> open_arena_count{0};

/// oneTBB 2021.8 sizes its default arena by affinity alone, and under a quota more threads only
/// get throttled. An arena that the host or `with_threads` sized is next_index as meant.
bool exceeds_quota() {
    const int threads = tbb::this_task_arena::max_concurrency();
    return threads > count_available_cpus() && threads == tbb::info::default_concurrency() &&
           open_arena_count == 0;
}

}  // namespace

int count_available_cpus() {
    static const int cpus = std::min(tbb::info::default_concurrency(),
                                     cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
    return cpus;
}

void with_threads(int threads, const std::function<void()>& job) {
    struct ArenaCounter {
        ArenaCounter() { ++open_arena_count; }
        ~ArenaCounter() { --open_arena_count; }
    } const counter;
    std::optional<tbb::global_control> oversubscription;
    if (threads > tbb::info::default_concurrency()) {
        oversubscription.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
    tbb::task_arena(threads).execute(job);
}

int get_concurrency() {
    return exceeds_quota() ? count_available_cpus() : tbb::this_task_arena::max_concurrency();
}

void for_each_branch(std::size_t count, const std::function<void(std::size_t)>& job) {
    // A context of its own: cancelling an outer loop must not cut this one short unnoticed.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(std::size_t{0}, count, job, tbb::simple_partitioner(), context);
}

void for_each(std::size_t count, const std::function<void(std::size_t)>& job) {
    if (count == 1) {
        job(0);
        return;
    }
    const auto loop = [&] { tbb::this_task_arena::isolate([&] { for_each_branch(count, job); }); };
    if (exceeds_quota()) {
        static tbb::task_arena within_quota(count_available_cpus());
        within_quota.execute(loop);
    } else {
        loop();
    }
}

void for_each_dynamic(std::size_t count, const std::function<void(const NextIndex& next)>& worker) {
    std::atomic<std::size_t> next_index{0};
    const NextIndex next = [&](std::size_t& index) {
        index = next_index.fetch_add(1, std::memory_order_relaxed);
        return index < count;
    };
    for_each(std::min<std::size_t>(count, get_concurrency()), [&](std::size_t) {
        try {
            worker(next);
        } catch (...) {
            next_index = count;
            throw;
        }
    });
}

}  // namespace sunlit::parallel
