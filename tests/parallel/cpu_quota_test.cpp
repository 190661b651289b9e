#include "parallel/cpu_quota.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "tests/support/temporary_directory.hpp"

namespace sunlit::test {
namespace {

class CpuQuota : public testing::Test {
protected:
    int quota(const std::string& membership) {
        return parallel::cpu_quota(directory.write("membership", membership), directory / "cgroup");
    }
    TemporaryDirectory directory;
};

TEST_F(CpuQuota, IsTheTightestOfAGroupAndItsParentsRoundedUp) {
    directory.write("cgroup/cpu.max", "max 100000\n");
    directory.write("cgroup/jobs/cpu.max", "250000 100000\n");
    directory.write("cgroup/jobs/one/cpu.max", "800000 100000\n");
    EXPECT_EQ(quota("0::/jobs/one\n"), 3);
}

TEST_F(CpuQuota, ReadsVersionOne) {
    directory.write("cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    directory.write("cgroup/cpu/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(quota("5:memory:/\n4:cpu,cpuacct:/hidden/by/the/container\n"), 1);
}

TEST_F(CpuQuota, IsUnlimitedWhenNoneIsSet) {
    directory.write("cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    directory.write("cgroup/cpu/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(quota("4:cpu:/\n0::/\n"), std::numeric_limits<int>::max());
}

}  // namespace
}  // namespace sunlit::test
