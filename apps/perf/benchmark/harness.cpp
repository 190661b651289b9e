#include "apps/perf/benchmark/harness.hpp"

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <format>
#include <iostream>
#include <ranges>
#include <sstream>
#include <sunlit/threads.hpp>

#include "apps/perf/compare/results.hpp"
#include "apps/perf/process/machine.hpp"
#include "core/base/stopwatch.hpp"
#include "core/io/file/atomic_file.hpp"

namespace sunlit::bench {
namespace {

/// Writes to `buffer`, although Google Benchmark gives a file reporter a stream of its own.
template <class Reporter>
class BufferedReporter : public Reporter {
public:
    explicit BufferedReporter(std::ostream& buffer, auto... arguments)
        : Reporter(arguments...), buffer_(buffer) {}

    bool ReportContext(const benchmark::BenchmarkReporter::Context& context) override {
        this->SetOutputStream(&buffer_);
        this->SetErrorStream(&buffer_);
        return Reporter::ReportContext(context);
    }

private:
    std::ostream& buffer_;
};

std::unique_ptr<benchmark::BenchmarkReporter> make_buffered_reporter(const std::string& format,
                                                                     std::ostream& buffer) {
    if (format == "console") {
        return std::make_unique<BufferedReporter<benchmark::ConsoleReporter>>(
            buffer, benchmark::ConsoleReporter::OO_None);
    }
    if (format == "csv") {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        return std::make_unique<BufferedReporter<benchmark::CSVReporter>>(buffer);
#pragma GCC diagnostic pop
    }
    return std::make_unique<BufferedReporter<benchmark::JSONReporter>>(buffer);
}

void measure_benchmark(const Benchmark& work, benchmark::State& state) {
    with_threads(work.thread_count, [&] {
        work.set_up();
        for ([[maybe_unused]] auto iteration : state) {
            work.run_iteration();
        }
    });
    const Fingerprint fingerprint = work.make_fingerprint();
    for (const auto& [name, count] : fingerprint.counters) {
        state.counters[name] = static_cast<double>(count);
    }
    if (!fingerprint.image_hash.empty()) {
        state.SetLabel(std::string(image_label_prefix) + fingerprint.image_hash);
    }
}

void add_context(const BenchOptions& options) {
    benchmark::AddCustomContext("cpu_model", read_cpu_model());
    benchmark::AddCustomContext("isa",
                                options.isa.empty() ? available_isas().front() : options.isa);
    benchmark::AddCustomContext(
        "threads",
        std::to_string(options.thread_count > 0 ? options.thread_count : available_threads()));
    benchmark::AddCustomContext("compiler", get_compiler_name());
    if (const std::string commit = get_built_commit(); !commit.empty()) {
        benchmark::AddCustomContext("commit", commit);
    }
}

void initialize_google_benchmark(std::vector<std::string> flags) {
    flags.insert(flags.begin(), "sunlit");
    std::vector<char*> arguments(flags.size());
    std::ranges::transform(flags, arguments.begin(), [](std::string& flag) { return flag.data(); });
    // Google Benchmark keeps this pointer.
    static std::string program_name = flags[0];
    arguments[0] = program_name.data();
    int count = static_cast<int>(arguments.size());
    // By default it would print its usage, and exit with 0.
    benchmark::Initialize(&count, arguments.data(), [] {
        throw Error(
            "a --benchmark_* flag has an invalid value; formats are console, json or csv, and time "
            "units are ns, us, ms or s");
    });
    if (count > 1) {
        throw Error(
            std::format("{} is neither an option of bench nor a --benchmark_NAME=VALUE flag "
                        "of Google Benchmark (see sunlit bench --help)",
                        arguments[1]));
    }
}

void run_benchmarks(const std::vector<Benchmark>& benchmarks, const BenchOptions& options,
                    benchmark::BenchmarkReporter* display_reporter,
                    benchmark::BenchmarkReporter* file_reporter) {
#ifdef __GLIBC__
    // Whether freed memory returns to the system depends on what lies above it in the heap, which
    // a longer file name is enough to change. That moves a small build's time by a fifth.
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
    add_context(options);
    for (const Benchmark& work : benchmarks) {
        benchmark::RegisterBenchmark(
            work.name.c_str(), [&work](benchmark::State& state) { measure_benchmark(work, state); })
            ->MeasureProcessCPUTime()
            ->Unit(benchmark::kMillisecond);
    }
    if (benchmark::RunSpecifiedBenchmarks(display_reporter, file_reporter) == 0) {
        throw Error("no benchmark matches the filter; --benchmark_list_tests=true lists them");
    }
    benchmark::ClearRegisteredBenchmarks();
}

}  // namespace

void run_once(const Benchmark& benchmark) {
    with_threads(benchmark.thread_count, [&] {
        benchmark.set_up();
        benchmark.run_iteration();
    });
}

std::string get_flag_value(const std::vector<std::string>& flags, const std::string& name) {
    const std::string prefix = std::format("--benchmark_{}=", name);
    for (const std::string& flag : flags | std::views::reverse) {
        if (flag.starts_with(prefix)) {
            return flag.substr(prefix.size());
        }
    }
    std::string variable = "BENCHMARK_" + name;
    std::ranges::transform(variable, variable.begin(), [](char c) { return std::toupper(c); });
    const char* const value = std::getenv(variable.c_str());
    return value != nullptr ? value : "";
}

void run_with_flags(const std::vector<Benchmark>& benchmarks, const BenchOptions& options,
                    std::vector<std::string> flags) {
    const std::string output = get_flag_value(flags, "out");
    std::ostringstream buffer;
    std::unique_ptr<benchmark::BenchmarkReporter> file_reporter;
    if (!output.empty()) {
        file_reporter = make_buffered_reporter(get_flag_value(flags, "out_format"), buffer);
        flags.emplace_back("--benchmark_out=/dev/null");
    }
    initialize_google_benchmark(flags);
    run_benchmarks(benchmarks, options, nullptr, file_reporter.get());
    // Listing the benchmarks reports nothing.
    if (!buffer.view().empty()) {
        write_file(output, buffer.view());
    }
    if (!std::cout.flush()) {
        throw Error("standard output: cannot write the results");
    }
}

double estimate_repetition_seconds(const std::vector<Benchmark>& benchmarks, double min_seconds) {
    double total = 0;
    for (const Benchmark& work : benchmarks) {
        const Stopwatch stopwatch;
        run_once(work);
        // Google Benchmark aims at this multiple of its minimum time.
        total += std::max(stopwatch.get_seconds(), 1.4 * min_seconds);
    }
    return total;
}

std::string run_to_json(const std::vector<Benchmark>& benchmarks, const BenchOptions& options,
                        int repetition_count, double min_seconds) {
    initialize_google_benchmark(
        {std::format("--benchmark_repetitions={}", repetition_count),
         std::format("--benchmark_min_time={:f}{}", min_seconds, SUNLIT_MIN_TIME_UNIT),
         "--benchmark_enable_random_interleaving=true", "--benchmark_out="});
    std::ostringstream json;
    run_benchmarks(benchmarks, options, make_buffered_reporter("json", json).get(), nullptr);
    return json.str();
}

std::string get_compiler_name() {
#ifdef __clang__
    return __VERSION__;
#else
    return "GCC " __VERSION__;
#endif
}

}  // namespace sunlit::bench
