// A benchmark executable: sunlit, or any program built on Google Benchmark.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "apps/perf/compare/sampler.hpp"

namespace sunlit::bench {

class BenchmarkProgram {
public:
    /// Lists the benchmarks that match `options.filter`. Throws Error if the program fails.
    BenchmarkProgram(const std::filesystem::path& executable, const CompareOptions& options);

    /// Unique, as in `Results::names`.
    [[nodiscard]] const std::vector<std::string>& get_names() const { return names_; }
    [[nodiscard]] bool has_benchmark(const std::string& name) const {
        return registered_names_.contains(name);
    }

    /// The physical pages that hold a program's code change its speed by a percent or two, and
    /// persist while the file is cached. Only fresh copies average that out. Scripts, and
    /// programs that find their libraries by their own path, cannot run from one.
    [[nodiscard]] bool can_run_from_copy() const { return can_run_from_copy_; }

    /// The process that times benchmark `name`, for `read_benchmark_observation`. A UseRealTime
    /// benchmark gets `dilation` times the minimum time, so that it runs enough iterations.
    [[nodiscard]] ProcessOptions make_process_options(const std::string& name,
                                                      double dilation) const;

private:
    struct Listing {
        std::string output;
        std::string failure;
        bool has_match = false;
    };
    [[nodiscard]] Listing list_benchmarks(const std::string& filter, bool run_from_copy) const;
    [[nodiscard]] std::vector<std::string> remove_banners(const std::string& output) const;

    std::vector<std::string> command_;
    double min_seconds_;
    double timeout_seconds_;
    std::vector<std::string> names_;
    /// From each unique name to the name under which the program registered it.
    std::map<std::string, std::string> registered_names_;
    bool can_run_from_copy_ = false;
};

/// Throws Error if the process reported nothing for benchmark `name`.
Observation read_benchmark_observation(const Process& process, const std::string& name);

/// Whether `executable` lists benchmarks, and writes results for them.
bool is_benchmark_program(const std::filesystem::path& executable, const CompareOptions& options);

}  // namespace sunlit::bench
