// The workloads of two benchmark programs, and of two commands.
#include <algorithm>
#include <format>
#include <sunlit/error.hpp>

#include "apps/perf/compare/benchmark_program.hpp"
#include "apps/perf/compare/compare.hpp"
#include "apps/perf/compare/sampler.hpp"

namespace sunlit::bench {
namespace {

void select_clocks(Workload& workload, Schedule work_schedule, const CompareOptions& options) {
    if (options.clock != Metric::wall) {
        workload.metrics[work_schedule].push_back(Metric::work);
    }
    if (options.clock != Metric::work) {
        workload.metrics[Schedule::sequential].push_back(Metric::wall);
    }
}

Observation read_command_observation(const Process& process) {
    const ResourceUsage& usage = process.get_usage();
    // getrusage counts in microseconds.
    return {.samples = {.wall_seconds = {usage.wall_seconds},
                        .cpu_seconds = {std::max(usage.cpu_seconds, 1e-6)}},
            .peak_bytes = usage.peak_bytes,
            .concurrency = usage.cpu_seconds < 0.02 * usage.wall_seconds ? Concurrency::blocking
                                                                         : Concurrency::parallel};
}

}  // namespace

Comparison compare_programs(const std::filesystem::path& base, const std::filesystem::path& changed,
                            const CompareOptions& options) {
    const Deadline deadline = make_deadline(options.budget_seconds);
    const std::array<BenchmarkProgram, 2> programs{{{base, options}, {changed, options}}};
    const bool run_from_copy = programs[0].can_run_from_copy() && programs[1].can_run_from_copy();
    std::vector<Workload> workloads;
    for (const std::string& name : merge_names(programs[0].get_names(), programs[1].get_names())) {
        Workload& workload = workloads.emplace_back(name);
        workload.has_side = {programs[0].has_benchmark(name), programs[1].has_benchmark(name)};
        if (has_name_option(name, "manual_time")) {
            workload.metrics[Schedule::sequential] = {Metric::manual};
        } else {
            select_clocks(workload, Schedule::concurrent, options);
        }
        workload.make_process_options = [&programs, run_from_copy, name](int side,
                                                                         double dilation) {
            ProcessOptions process_options = programs.at(side).make_process_options(name, dilation);
            process_options.run_from_copy = run_from_copy;
            return process_options;
        };
        workload.read_observation = [name](const Process& process) {
            return read_benchmark_observation(process, name);
        };
    }
    if (workloads.empty()) {
        throw Error(std::format(
            "neither {} nor {} lists a benchmark that matches '{}'; if they are not Google "
            "Benchmark programs, use --commands",
            base.string(), changed.string(), options.filter.get_text()));
    }
    return sample_workloads(workloads, options, deadline);
}

Comparison compare_commands(const std::string& name, const ProcessOptions& base,
                            const ProcessOptions& changed, const CompareOptions& options) {
    Workload workload{.name = name,
                      .default_threshold_percent = default_command_threshold,
                      .needs_warm_up = true,
                      .make_process_options =
                          [&](int side, double /*dilation*/) {
                              ProcessOptions process_options = side == 0 ? base : changed;
                              process_options.discard_output = true;
                              return process_options;
                          },
                      .read_observation = read_command_observation};
    select_clocks(workload, options.allow_concurrent ? Schedule::concurrent : Schedule::sequential,
                  options);
    if (!options.clock) {
        workload.metrics[Schedule::sequential].push_back(Metric::memory);
    }
    return sample_workloads({workload}, options, make_deadline(options.budget_seconds));
}

}  // namespace sunlit::bench
