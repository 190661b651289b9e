#include "parallel/cpu_quota.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace sunlit::parallel {
namespace {

constexpr long long unlimited = std::numeric_limits<int>::max();

long long quota_of_group(const std::filesystem::path& group) {
    long long quota = 0;
    long long period = 0;
    // No limit is "max" in version 2, which does not read as a number, and -1 in version 1.
    if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
        std::ifstream(group / "cpu.cfs_quota_us") >> quota;
        std::ifstream(group / "cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? (quota + period - 1) / period : unlimited;
}

}  // namespace

int cpu_quota(const std::filesystem::path& membership, const std::filesystem::path& cgroup_root) {
    long long cpus = unlimited;
    std::ifstream lines(membership);
    std::string id;
    std::string controllers;
    std::string path;
    while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
           std::getline(lines, path)) {
        if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
            continue;
        }
        std::filesystem::path group = controllers.empty() ? cgroup_root : cgroup_root / "cpu";
        cpus = std::min(cpus, quota_of_group(group));
        for (const auto& name : std::filesystem::path(path).relative_path()) {
            group /= name;
            cpus = std::min(cpus, quota_of_group(group));
        }
    }
    return static_cast<int>(cpus);
}

}  // namespace sunlit::parallel
