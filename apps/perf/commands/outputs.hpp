// Checking and writing the reports of the measurement commands.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "apps/perf/commands/command_builder.hpp"
#include "apps/perf/scaling/scaling_report.hpp"

namespace sunlit::app {

/// Throws Error, before the long work, if an output is unwritable, named twice, or one of `inputs`.
/// Empty paths are ignored.
void check_output_paths(const std::vector<std::string>& outputs,
                        const std::vector<std::string>& inputs);

struct ReportOutput {
    /// Empty if it was not requested.
    std::string path;
    std::function<std::string()> format_report;
};

/// Writes the reports, and prints `text` unless one of them goes to standard output.
void write_reports(const std::string& text, const std::vector<ReportOutput>& reports);

/// The files of `bench` and `scale`.
struct ScalingOutputs {
    std::string json;
    std::string csv;
    std::string svg;

    void add_options(CommandBuilder& command);
    void check_paths(const std::vector<std::string>& inputs) const;
    void write_report(const bench::ScalingReport& report) const;
};

}  // namespace sunlit::app
