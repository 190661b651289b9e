#include "apps/perf/process/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <format>
#include <fstream>
#include <numeric>
#include <set>
#include <sstream>
#include <sunlit/error.hpp>

namespace sunlit::bench {

std::vector<int> get_allowed_cpus() {
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) != 0) {
        throw Error(std::format("cannot read the CPU affinity: {}", std::strerror(errno)));
    }
    std::vector<int> cpus;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &mask)) {
            cpus.push_back(cpu);
        }
    }
    return cpus;
}

int count_physical_cores() {
    std::set<std::string> cores;
    for (const int cpu : get_allowed_cpus()) {
        std::string siblings = std::to_string(cpu);
        std::ifstream(
            std::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
            siblings;
        cores.insert(siblings);
    }
    return static_cast<int>(cores.size());
}

std::string read_cpu_model() {
    // x86 gives a name, which a hypervisor may generalize, and numbers. Arm gives only numbers.
    std::string model;
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line) && !line.empty();) {
        const std::string key = line.substr(0, line.find_first_of("\t:"));
        const std::string value = line.substr(std::min(line.size(), line.find(':') + 2));
        if (key == "model name") {
            model.insert(0, value);
        } else if (key == "cpu family" || key == "model" || key.starts_with("CPU implementer") ||
                   key == "CPU part") {
            model += std::format(" {} {}", key.substr(key.find(' ') + 1), value);
        }
    }
    return model.empty() ? "unknown CPU" : model.substr(model.find_first_not_of(' '));
}

double get_cpu_seconds(const rusage& usage) {
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

LoadMonitor::CpuTimes LoadMonitor::read_times() const {
    const double tick_seconds = 1 / static_cast<double>(sysconf(_SC_CLK_TCK));
    CpuTimes times;
    std::ifstream statistics("/proc/stat");
    for (std::string line; std::getline(statistics, line) && line.starts_with("cpu");) {
        std::istringstream fields(line.substr(3));
        int cpu = 0;
        if (line[3] == ' ' || !(fields >> cpu) || !std::ranges::binary_search(cpus_, cpu)) {
            continue;
        }
        // user, nice, system, idle, iowait, irq, softirq, steal
        std::array<double, 8> ticks{};
        for (double& value : ticks) {
            fields >> value;
        }
        const double total = std::reduce(ticks.begin(), ticks.end());
        times.total_seconds += total * tick_seconds;
        times.foreign_seconds += (total - ticks[3] - ticks[4]) * tick_seconds;
    }
    for (const auto scope : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(scope, &usage);
        times.foreign_seconds -= get_cpu_seconds(usage);
    }
    return times;
}

void LoadMonitor::end_period() {
    const CpuTimes now = read_times();
    sum_.total_seconds += now.total_seconds - period_start_.total_seconds;
    sum_.foreign_seconds += now.foreign_seconds - period_start_.foreign_seconds;
}

double LoadMonitor::get_foreign_load() const {
    // /proc/stat counts in steps of 10 ms, too coarse for a shorter measurement.
    const auto cpu_count = static_cast<double>(cpus_.size());
    return sum_.total_seconds < 0.1 * cpu_count
               ? 0
               : cpu_count * std::max(0.0, sum_.foreign_seconds) / sum_.total_seconds;
}

bool LoadMonitor::is_busy(int thread_count) const {
    constexpr double min_free_fraction = 0.85;
    const auto cpu_count = static_cast<double>(cpus_.size());
    return cpu_count - get_foreign_load() <
           min_free_fraction * std::min<double>(thread_count, cpu_count);
}

std::string LoadMonitor::describe_load() const {
    return std::format("the machine is busy: other processes used {:.1f} of its {} CPUs",
                       get_foreign_load(), cpus_.size());
}

}  // namespace sunlit::bench
