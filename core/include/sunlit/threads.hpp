// How many threads sunlit uses.
#pragma once

#include <functional>

namespace sunlit {

inline constexpr int max_threads = 1024;

/// The CPUs that this process may use, given its affinity and its cgroup's quota.
int available_threads();

/// Runs `job`, and whatever it asks of sunlit, on `threads` threads; 0 means `available_threads()`.
/// Outside such a job sunlit works in the calling thread's oneTBB arena.
void with_threads(int threads, const std::function<void()>& job);

}  // namespace sunlit
