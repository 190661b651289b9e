// The only interface to the Google Benchmark library.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "apps/perf/benchmark/fixture.hpp"

namespace sunlit::bench {

struct Benchmark {
    std::string name;
    /// 0 for all that the process may use.
    int thread_count = 0;
    std::function<void()> run_iteration;
    /// Called after each timed loop.
    std::function<Fingerprint()> make_fingerprint = [] { return Fingerprint{}; };
    /// Called before each timed loop.
    std::function<void()> set_up = [] {};
};

/// One iteration, untimed.
void run_once(const Benchmark& benchmark);

/// Runs as any Google Benchmark program would with these flags, except that the file of
/// --benchmark_out is written atomically. Throws Error.
void run_with_flags(const std::vector<Benchmark>& benchmarks, const BenchOptions& options,
                    std::vector<std::string> flags);

/// The value of the last --benchmark_NAME flag, else of Google Benchmark's environment variable.
std::string get_flag_value(const std::vector<std::string>& flags, const std::string& name);

/// Runs each benchmark once, and returns about how long one repetition of them all takes.
double estimate_repetition_seconds(const std::vector<Benchmark>& benchmarks, double min_seconds);

/// Runs all the repetitions in random order, prints nothing, and returns Google Benchmark's JSON.
std::string run_to_json(const std::vector<Benchmark>& benchmarks, const BenchOptions& options,
                        int repetition_count, double min_seconds);

std::string get_compiler_name();

/// HEAD at the time of the build; empty if the sources were not in a git repository.
const char* get_built_commit();

}  // namespace sunlit::bench
