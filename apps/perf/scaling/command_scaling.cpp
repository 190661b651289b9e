#include "apps/perf/scaling/command_scaling.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <random>
#include <set>
#include <sunlit/error.hpp>

#include "apps/perf/process/machine.hpp"
#include "apps/perf/process/process.hpp"
#include "apps/perf/report/json.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"

namespace sunlit::bench {
namespace {

constexpr std::string_view thread_placeholder = "{threads}";
constexpr double scale_budget_seconds = 20;

using UsageByThreadCount = std::map<int, std::vector<ResourceUsage>>;

ResourceUsage run_with_threads(const ScaleOptions& options, int thread_count) {
    ProcessOptions process_options{.arguments = options.command, .discard_output = true};
    for (std::string& argument : process_options.arguments) {
        for (std::size_t offset = 0;
             (offset = argument.find(thread_placeholder, offset)) != std::string::npos;) {
            argument.replace(offset, thread_placeholder.size(), std::to_string(thread_count));
        }
    }
    Process process(process_options);
    const std::string failure =
        process.wait_until(options.timeout_seconds ? make_deadline(*options.timeout_seconds)
                                                   : Deadline::max())
            ? process.describe_failure()
            : "exceeded --timeout";
    if (!failure.empty()) {
        throw Error(
            std::format("with {{threads}} = {}, {} {}", thread_count, options.command[0], failure));
    }
    return process.get_usage();
}

/// Each round runs every thread count in random order, so that drift favors none.
UsageByThreadCount run_rounds(const ScaleOptions& options, std::vector<int> thread_counts) {
    const Stopwatch stopwatch;
    // This run fills the file cache.
    run_with_threads(options, thread_counts.back());
    std::mt19937 random{std::random_device()()};
    UsageByThreadCount usage;
    for (int round = 0; round < options.repetition_count.value_or(30); ++round) {
        if (!options.repetition_count && round >= 3 &&
            stopwatch.get_seconds() > scale_budget_seconds) {
            break;
        }
        std::ranges::shuffle(thread_counts, random);
        for (const int thread_count : thread_counts) {
            usage[thread_count].push_back(run_with_threads(options, thread_count));
        }
    }
    return usage;
}

/// Google Benchmark's format, with the table's values under "scaling".
std::string format_scale_json(const ScalingReport& report, const UsageByThreadCount& usage) {
    Json json;
    json["context"] = {{"cpu_model", read_cpu_model()},
                       {"num_cpus", get_allowed_cpus().size()},
                       {"command", report.sections[0].name},
                       {"warning", report.warning}};
    for (const ScalingPoint& point : report.sections[0].curves[0].points) {
        const std::string name = std::format("command/threads:{}", point.thread_count);
        const std::vector<ResourceUsage>& runs = usage.at(point.thread_count);
        for (std::size_t index = 0; index < runs.size(); ++index) {
            json["benchmarks"].push_back({{"name", name},
                                          {"run_name", name},
                                          {"run_type", "iteration"},
                                          {"repetitions", runs.size()},
                                          {"repetition_index", index},
                                          {"threads", point.thread_count},
                                          {"iterations", 1},
                                          {"real_time", 1e3 * runs[index].wall_seconds},
                                          {"cpu_time", 1e3 * runs[index].cpu_seconds},
                                          {"time_unit", "ms"}});
        }
        Json row{{"threads", point.thread_count},
                 {"seconds", point.seconds},
                 {"speedup", point.speedup.estimate},
                 {"speedup_low", point.speedup.lower},
                 {"speedup_high", point.speedup.upper},
                 {"efficiency", point.speedup.estimate / point.thread_count},
                 {"note", point.note}};
        if (point.thread_count > 1) {
            const Interval serial = compute_serial_fraction(point.speedup, point.thread_count);
            row["serial"] = serial.estimate;
            row["serial_low"] = serial.lower;
            row["serial_high"] = serial.upper;
        }
        json["scaling"].push_back(row);
    }
    return serialize_json(json, 2);
}

}  // namespace

ScalingReport measure_command_scaling(const ScaleOptions& options) {
    const std::string command = join(options.command, " ");
    if (!command.contains(thread_placeholder)) {
        throw Error(
            "the command has no {threads}, so every run would be the same; use, for example: "
            "-- env OMP_NUM_THREADS={threads} ./program");
    }
    const auto cpu_count = static_cast<int>(get_allowed_cpus().size());
    std::set<int> requested_counts{1};
    requested_counts.insert_range(
        options.thread_counts.empty()
            ? list_thread_counts(cpu_count, count_physical_cores(), cpu_count)
            : options.thread_counts);
    const std::vector<int> thread_counts(requested_counts.begin(), requested_counts.end());
    LoadMonitor load;
    load.start_period();
    const UsageByThreadCount usage = run_rounds(options, thread_counts);
    load.end_period();

    const ScalingCurve curve =
        make_scaling_curve("command", thread_counts, cpu_count, [&](int thread_count) {
            std::vector<double> times;
            std::ranges::transform(usage.at(thread_count), std::back_inserter(times),
                                   &ResourceUsage::wall_seconds);
            return times;
        });
    ScalingReport report{.machine = std::format("{}, {} CPUs", read_cpu_model(), cpu_count),
                         .sections = {{.name = command, .title = command, .curves = {curve}}}};
    if (load.is_busy(thread_counts.back())) {
        report.warning = load.describe_load() + ", so the speed-ups are unreliable";
    }
    report.json = format_scale_json(report, usage);
    return report;
}

}  // namespace sunlit::bench
