// This machine's CPUs, and their load.
#pragma once

#include <sys/resource.h>

#include <string>
#include <vector>

namespace sunlit::bench {

/// The indices of the CPUs in this process's affinity mask.
std::vector<int> get_allowed_cpus();

/// The cores behind those CPUs; SMT siblings count once.
int count_physical_cores();

std::string read_cpu_model();

/// User plus system time.
double get_cpu_seconds(const rusage& usage);

/// Measures the load that other processes, and other guests of the host, put on the allowed CPUs.
class LoadMonitor {
public:
    /// Each pair of calls adds one period. Children must be reaped within their period.
    void start_period() { period_start_ = read_times(); }
    void end_period();

    /// The mean number of CPUs that others occupied.
    [[nodiscard]] double get_foreign_load() const;
    /// Whether others left too little for `thread_count` threads to run unhindered.
    [[nodiscard]] bool is_busy(int thread_count) const;
    /// A clause such as "the machine is busy: other processes used 0.9 of its 2 CPUs".
    [[nodiscard]] std::string describe_load() const;

private:
    struct CpuTimes {
        double total_seconds = 0;
        double foreign_seconds = 0;
    };
    [[nodiscard]] CpuTimes read_times() const;

    std::vector<int> cpus_ = get_allowed_cpus();
    CpuTimes period_start_;
    CpuTimes sum_;
};

}  // namespace sunlit::bench
