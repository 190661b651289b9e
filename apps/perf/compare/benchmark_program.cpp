#include "apps/perf/compare/benchmark_program.hpp"

#include <algorithm>
#include <format>
#include <random>
#include <sstream>
#include <sunlit/error.hpp>

#include "apps/perf/preload/protocol.hpp"

namespace sunlit::bench {
namespace {

double get_listing_timeout(const CompareOptions& options) {
    return std::min(options.get_timeout_seconds(), std::max(options.budget_seconds, 5.0));
}

void wait_for_listing(Process& process, const std::string& executable, double timeout_seconds) {
    if (!process.wait_until(make_deadline(timeout_seconds))) {
        throw Error(std::format(
            "{}: it did not list its benchmarks in {:.3g} s; if it is only slow to start, raise "
            "--timeout and --budget",
            executable, timeout_seconds));
    }
}

enum class ProgramKind : std::uint8_t { sunlit, google_benchmark, unknown };

/// Google Benchmark answers --help without running anything, which it does not do for --version.
ProgramKind identify_program(const std::string& executable, double timeout_seconds) {
    Process help({.arguments = {executable, "--help"}, .preload_library = true});
    wait_for_listing(help, executable, timeout_seconds);
    const std::string text = help.read_output();
    if (text.contains("--benchmark_list_tests")) {
        return ProgramKind::google_benchmark;
    }
    return text.contains("sunlit render") ? ProgramKind::sunlit : ProgramKind::unknown;
}

}  // namespace

BenchmarkProgram::BenchmarkProgram(const std::filesystem::path& executable,
                                   const CompareOptions& options)
    : command_{std::filesystem::absolute(executable)},
      min_seconds_(options.min_seconds),
      timeout_seconds_(get_listing_timeout(options)) {
    if (identify_program(command_[0], timeout_seconds_) == ProgramKind::sunlit) {
        command_.emplace_back("bench");
    }
    command_.append_range(options.arguments);
    const std::string& filter = options.filter.get_text();
    const Listing listing = list_benchmarks(filter, false);
    if (!listing.has_match) {
        return;
    }
    if (!listing.failure.empty()) {
        throw Error(std::format(
            "{}: with --benchmark_list_tests it {}; if it is neither sunlit nor a Google Benchmark "
            "program, use --commands",
            executable.string(), listing.failure));
    }
    std::map<std::string, std::size_t> occurrence_counts;
    for (const std::string& name : remove_banners(listing.output)) {
        names_.push_back(make_unique_name(name, occurrence_counts[name]++));
        registered_names_[names_.back()] = name;
    }
    const Listing copy = list_benchmarks(filter, true);
    can_run_from_copy_ = copy.failure.empty() && std::ranges::count(copy.output, '\n') ==
                                                     std::ranges::count(listing.output, '\n');
}

BenchmarkProgram::Listing BenchmarkProgram::list_benchmarks(const std::string& filter,
                                                            bool run_from_copy) const {
    ProcessOptions options{
        .arguments = command_, .run_from_copy = run_from_copy, .preload_library = true};
    options.arguments.emplace_back("--benchmark_list_tests=true");
    options.arguments.push_back("--benchmark_filter=" + filter);
    Process process(options);
    wait_for_listing(process, command_[0], timeout_seconds_);
    const std::string output = process.read_output();
    const std::string messages = output + process.read_errors();
    return {output, process.describe_failure(),
            !messages.contains("Failed to match any benchmarks") &&
                !messages.contains("Could not compile benchmark re")};
}

/// The names are consecutive lines. A line before or after them is one that no filter matches.
std::vector<std::string> BenchmarkProgram::remove_banners(const std::string& output) const {
    std::vector<std::string> lines;
    std::istringstream stream(output);
    for (std::string line; std::getline(stream, line);) {
        if (!line.empty()) {
            lines.push_back(line);
        }
    }
    const auto is_name = [this](const std::string& line) {
        return list_benchmarks(make_exact_pattern(line), false).has_match;
    };
    auto first = std::ranges::find_if(lines, is_name);
    if (first != lines.begin()) {
        // A banner without a final newline is on the line of the first name.
        const std::string banner = list_benchmarks("^$", false).output;
        const auto banner_end = std::ranges::mismatch(output, banner).in1;
        const std::string name(banner_end, std::find(banner_end, output.end(), '\n'));
        if (!name.empty() && first[-1].ends_with(name) && is_name(name)) {
            *--first = name;
        }
    }
    lines.erase(lines.begin(), first);
    while (lines.size() > 1 && !is_name(lines.back())) {
        lines.pop_back();
    }
    return lines;
}

ProcessOptions BenchmarkProgram::make_process_options(const std::string& name,
                                                      double dilation) const {
    const double min_seconds = min_seconds_ * (has_name_option(name, "real_time") ? dilation : 1);
    // The program keeps this path on its heap, so redundant slashes shift all later allocations.
    // Otherwise each side has one fixed layout, and the length of its name can cost it a percent.
    thread_local std::minstd_rand random{std::random_device()()};
    const std::string results_path = std::string(random() % 4000, '/') + Process::results_path;
    ProcessOptions options{.arguments = command_, .preload_library = true, .discard_output = true};
    // Releases from 1.8 prefer a unit after the time, but earlier ones reject it.
    options.arguments.insert(
        options.arguments.end(),
        {"--benchmark_filter=" + make_exact_pattern(registered_names_.at(name)),
         std::format("--benchmark_min_time={:f}", min_seconds), "--benchmark_repetitions=1",
         "--benchmark_out_format=json", "--benchmark_out=" + results_path});
    options.environment[preload::threaded_variable] = name.contains("/threads:") ? "1" : "";
    return options;
}

Observation read_benchmark_observation(const Process& process, const std::string& name) {
    const std::string json = process.read_results();
    if (json.empty()) {
        throw Error("wrote no results; if it is not a Google Benchmark program, use --commands");
    }
    Results results = parse_results(json, "its results");
    const auto found = results.benchmarks.find(name);
    if (found == results.benchmarks.end()) {
        throw Error("listed this benchmark, but wrote no results for it");
    }
    Observation observation{.samples = std::move(found->second)};
    const std::string events = process.read_events();
    if (!events.contains(preload::clock_read_event)) {
        // A wrapper script's own processes take less than this.
        constexpr double min_thread_seconds = 0.005;
        const ResourceUsage& usage = process.get_usage();
        const bool has_other_threads =
            usage.cpu_seconds - usage.main_thread_seconds > min_thread_seconds;
        observation.concurrency = has_other_threads ? Concurrency::parallel : Concurrency::blocking;
        observation.omits_threads = has_other_threads && !has_name_option(name, "process_time") &&
                                    !name.contains("/threads:");
    } else if (events.size() == 2 && events[1] != preload::parallel_event) {
        observation.concurrency =
            events[1] == preload::serial_event ? Concurrency::serial : Concurrency::blocking;
    }
    return observation;
}

bool is_benchmark_program(const std::filesystem::path& executable, const CompareOptions& options) {
    try {
        if (identify_program(executable, get_listing_timeout(options)) != ProgramKind::unknown) {
            return true;
        }
        const BenchmarkProgram program(executable, options);
        if (program.get_names().empty()) {
            return false;
        }
        Process process(program.make_process_options(program.get_names().front(), 1));
        return process.wait_until(make_deadline(options.get_timeout_seconds())) &&
               !process.read_results().empty();
    } catch (const Error&) {
        return false;
    }
}

}  // namespace sunlit::bench
