// Running another program with a deadline, and measuring its resource usage.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/stopwatch.hpp"

namespace sunlit::bench {

using Deadline = std::chrono::steady_clock::time_point;
Deadline make_deadline(double seconds_from_now);

struct ProcessOptions {
    std::vector<std::string> arguments;
    /// Changes to this process's environment. An empty value removes the variable.
    std::map<std::string, std::string> environment;
    /// The working directory; empty for this process's.
    std::filesystem::path directory;
    /// Pins the process to this CPU.
    std::optional<int> cpu;
    /// Executes a fresh in-memory copy of `arguments[0]`.
    bool run_from_copy = false;
    /// Preloads the library of preload/preload.cpp.
    bool preload_library = false;
    bool discard_output = false;
};

/// Of a process and all its descendants.
struct ResourceUsage {
    double wall_seconds = 0;
    double cpu_seconds = 0;
    double main_thread_seconds = 0;
    /// The maximum resident set size of any one process.
    double peak_bytes = 0;
    long preemption_count = 0;
};

/// A child in a process group of its own. The group is killed when the child exits or this object
/// is destroyed.
class Process {
public:
    /// A path to which the child can write what `read_results` returns.
    static constexpr const char* results_path = "/dev/fd/3";

    explicit Process(const ProcessOptions& options);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// Returns false if the child is still running at `deadline`.
    bool wait_until(Deadline deadline = Deadline::max());

    // The rest is valid after `wait_until` has returned true.

    /// The exit code or signal, with the last line of standard error; empty on success.
    [[nodiscard]] std::string describe_failure() const;
    [[nodiscard]] const ResourceUsage& get_usage() const { return usage_; }
    [[nodiscard]] std::string read_output() const { return read_capture(output_); }
    [[nodiscard]] std::string read_errors() const { return read_capture(errors_); }
    [[nodiscard]] std::string read_results() const { return read_capture(results_); }
    /// The events of preload/protocol.hpp.
    [[nodiscard]] std::string read_events() const { return read_capture(events_); }

private:
    using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
    static File create_capture(bool is_in_memory);
    static std::string read_capture(const File& file);
    void reap_group();

    File output_ = create_capture(false);
    File errors_ = create_capture(false);
    File results_ = create_capture(true);
    File events_ = create_capture(true);
    pid_t process_id_ = 0;
    int process_descriptor_ = -1;
    bool is_reaped_ = false;
    int status_ = 0;
    Stopwatch stopwatch_;
    ResourceUsage usage_;
};

/// Raises the calling thread, and the processes that it starts, to the highest scheduling priority
/// for this object's lifetime. Does nothing without the privilege, or if the user set a nice value.
class PriorityGuard {
public:
    PriorityGuard();
    PriorityGuard(const PriorityGuard&) = delete;
    PriorityGuard& operator=(const PriorityGuard&) = delete;
    ~PriorityGuard();

    [[nodiscard]] bool is_raised() const { return is_raised_; }

private:
    bool is_raised_;
};

}  // namespace sunlit::bench
