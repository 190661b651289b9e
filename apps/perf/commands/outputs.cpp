#include "apps/perf/commands/outputs.hpp"

#include <algorithm>
#include <set>
#include <sunlit/error.hpp>

#include "apps/common/console.hpp"
#include "core/io/file/atomic_file.hpp"

namespace sunlit::app {
namespace {

bool is_printed(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

}  // namespace

void check_output_paths(const std::vector<std::string>& outputs,
                        const std::vector<std::string>& inputs) {
    std::set<std::filesystem::path> targets;
    for (const std::string& output : outputs) {
        if (output.empty()) {
            continue;
        }
        for (const std::string& input : inputs) {
            if (std::error_code ignored; std::filesystem::equivalent(output, input, ignored)) {
                throw Error(output + ": it is an input; write to another file");
            }
        }
        if (!targets.insert(is_stream(output) ? output : resolve_output_path(output).string())
                 .second) {
            throw Error(output + ": two outputs have this path; give each a different one");
        }
        check_writable(output);
    }
}

void write_reports(const std::string& text, const std::vector<ReportOutput>& reports) {
    for (const ReportOutput& report : reports) {
        if (!report.path.empty()) {
            write_file(report.path, report.format_report());
        }
    }
    if (std::ranges::none_of(reports, is_printed, &ReportOutput::path)) {
        write_file("-", text);
    }
}

void ScalingOutputs::add_options(CommandBuilder& command) {
    command.start_group("Output");
    command.add_text("--json", "FILE", json, "Write Google Benchmark's JSON");
    command.add_text("--csv", "FILE", csv, "Write the tables");
    command.add_text("--svg", "FILE", svg, "Draw the scaling");
}

void ScalingOutputs::check_paths(const std::vector<std::string>& inputs) const {
    check_output_paths({json, csv, svg}, inputs);
}

void ScalingOutputs::write_report(const bench::ScalingReport& report) const {
    write_reports(format_text(report), {{json, [&] { return report.json; }},
                                        {csv, [&] { return format_csv(report); }},
                                        {svg, [&] { return format_svg(report); }}});
    if (!report.warning.empty() && (is_printed(json) || is_printed(csv) || is_printed(svg))) {
        print_warning(report.warning);
    }
}

}  // namespace sunlit::app
