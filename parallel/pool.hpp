// Running work on all cores. Exceptions thrown by a job reach the caller.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace sunlit::parallel {

/// The CPUs that this process may use, given its affinity and its cgroup's quota.
int count_available_cpus();

/// Runs `job` in an arena of its own with this many threads, even if there are fewer CPUs.
void with_threads(int threads, const std::function<void()>& job);

/// How many threads a loop started here can use.
int get_concurrency();

/// Calls `job(i)` for each i below `count`. Each call should be worth a few microseconds.
/// While it waits the calling thread helps with this loop only, so it may hold a lock.
void for_each(std::size_t count, const std::function<void(std::size_t)>& job);

/// For a recursion within one `for_each` of several jobs: a thread that waits anywhere in it helps
/// with all of it.
void for_each_branch(std::size_t count, const std::function<void(std::size_t)>& job);

/// Like `for_each`, but hands out indices in rising order, and gives each thread one call of
/// `worker`, in which it can set up scratch memory and then take indices until `next` is false.
using NextIndex = std::function<bool(std::size_t&)>;
void for_each_dynamic(std::size_t count, const std::function<void(const NextIndex& next)>& worker);

constexpr std::size_t chunk_count(std::size_t count, std::size_t chunk) {
    return (count + chunk - 1) / chunk;
}

/// Calls `job(begin, end)` on runs of `chunk` indices. The runs do not depend on the thread count.
template <class Job>
void for_chunks(std::size_t count, std::size_t chunk, const Job& job) {
    for_each(chunk_count(count, chunk),
             [&](std::size_t i) { job(i * chunk, std::min(count, (i + 1) * chunk)); });
}

/// Like `for_chunks`, and returns each run's result in order, so that sums are repeatable.
template <class Job>
auto map_chunks(std::size_t count, std::size_t chunk, const Job& job) {
    std::vector<decltype(job(count, count))> results(chunk_count(count, chunk));
    for_chunks(count, chunk, [&](std::size_t begin, std::size_t end) {
        results[begin / chunk] = job(begin, end);
    });
    return results;
}

}  // namespace sunlit::parallel
