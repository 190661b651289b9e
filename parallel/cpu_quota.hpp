// The CPU limit that a container puts on this process.
#pragma once

#include <filesystem>

namespace sunlit::parallel {

/// The tightest cgroup quota (version 1 or 2) on the groups that `membership` lists or on their
/// parents, rounded up to whole CPUs; the largest int if there is none.
int cpu_quota(const std::filesystem::path& membership, const std::filesystem::path& cgroup_root);

}  // namespace sunlit::parallel
