#include "apps/perf/compare/comparison_report.hpp"

#include <algorithm>
#include <format>

#include "apps/perf/report/json.hpp"
#include "apps/perf/report/text.hpp"
#include "core/base/text.hpp"

namespace sunlit::bench {
namespace {

constexpr std::string_view column_alignment = "<<<>>>>>>>";
constexpr std::size_t verdict_column = 2;

std::string format_interval(const Interval& change) {
    return format_change(change.lower) + " to " + format_change(change.upper);
}

std::string format_value(Metric metric, double value) {
    return metric == Metric::memory ? format_magnitude(value / (1 << 20)) + " MiB"
                                    : format_seconds(value);
}

std::string format_summary(const Comparison& comparison) {
    std::map<Verdict, int> counts;
    for (const BenchmarkComparison& benchmark : comparison.benchmarks) {
        ++counts[benchmark.verdict];
    }
    std::vector<std::string> clauses;
    clauses.reserve(counts.size() + 1);
    for (const auto& [verdict, count] : counts) {
        clauses.push_back(std::format("{} {}", count, get_name(verdict)));
    }
    if (!comparison.differences.empty()) {
        clauses.push_back(
            std::format("counters and images changed: {}", comparison.differences.size()));
    }
    return std::format("{}: {}", get_name(comparison.get_outcome()), join(clauses, ", "));
}

std::vector<std::string> make_metric_row(const MetricComparison& metric) {
    std::vector<std::string> row(column_alignment.size());
    row[1] = get_name(metric.metric);
    row[3] = format_value(metric.metric, metric.base_value);
    row[4] = format_value(metric.metric, metric.new_value);
    if (metric.change) {
        row[5] = format_change(metric.change->estimate);
        row[6] = format_interval(*metric.change);
        row[7] =
            format_change(compute_detectable_change(*metric.change, metric.threshold)).substr(1);
    }
    row[8] = std::format("{:.4g}%", convert_to_percent(metric.threshold));
    row[9] = std::to_string(metric.sample_count);
    return row;
}

/// A benchmark's first row has its name and verdict; its other metrics follow without them.
Table make_table(const Comparison& comparison) {
    Table table{{"benchmark", "clock", "verdict", "base", "new", "change", "95% interval",
                 "could see", "threshold", "samples"}};
    for (const BenchmarkComparison& benchmark : comparison.benchmarks) {
        const std::size_t first_row = table.size();
        for (const MetricComparison& metric : benchmark.metrics) {
            if (metric.sample_count > 0) {
                table.push_back(make_metric_row(metric));
            }
        }
        if (table.size() == first_row) {
            table.emplace_back(column_alignment.size());
        }
        table[first_row][0] = benchmark.name;
        table[first_row][verdict_column] = get_name(benchmark.verdict);
    }
    return table;
}

std::string describe_difference(const Difference& difference) {
    return std::format(
        "{}: {} changed from {} to {}{}", difference.benchmark, difference.quantity,
        difference.base_value, difference.new_value,
        difference.is_failure ? " (if that is meant, pass --allow-new-pictures)" : "");
}

/// The lines below the table. Benchmarks with the same note are on one line.
std::vector<std::string> collect_remarks(const Comparison& comparison) {
    std::vector<std::string> remarks = comparison.warnings;
    std::map<std::string, std::vector<std::string>> names_by_note;
    for (const BenchmarkComparison& benchmark : comparison.benchmarks) {
        if (!benchmark.note.empty()) {
            names_by_note[benchmark.note].push_back(benchmark.name);
        }
    }
    for (const auto& [note, names] : names_by_note) {
        const std::string others = std::format(" and {} more", names.size() - 1);
        remarks.push_back(std::format("{}{}: {}", names[0], names.size() > 1 ? others : "", note));
    }
    for (const Difference& difference : comparison.differences) {
        remarks.push_back(describe_difference(difference));
    }
    return remarks;
}

Json make_metric_json(const MetricComparison& metric) {
    Json entry;
    entry["clock"] = get_name(metric.metric);
    entry["verdict"] = get_name(metric.verdict);
    entry["samples"] = metric.sample_count;
    if (metric.sample_count > 0) {
        const bool is_memory = metric.metric == Metric::memory;
        entry[is_memory ? "base_bytes" : "base_seconds"] = metric.base_value;
        entry[is_memory ? "new_bytes" : "new_seconds"] = metric.new_value;
        entry["threshold_percent"] = convert_to_percent(metric.threshold);
    }
    if (const auto& change = metric.change) {
        entry["change_percent"] = convert_to_percent(change->estimate);
        entry["interval_percent"] = {convert_to_percent(change->lower),
                                     convert_to_percent(change->upper)};
        entry["could_see_percent"] =
            convert_to_percent(compute_detectable_change(*change, metric.threshold));
    }
    return entry;
}

Json make_benchmark_json(const BenchmarkComparison& benchmark) {
    Json clocks = Json::array();
    for (const MetricComparison& metric : benchmark.metrics) {
        clocks.push_back(make_metric_json(metric));
    }
    Json entry = clocks.empty() ? Json{{"clock", ""}, {"samples", 0}} : clocks[0];
    entry["name"] = benchmark.name;
    entry["verdict"] = get_name(benchmark.verdict);
    entry["note"] = benchmark.note;
    entry["clocks"] = std::move(clocks);
    return entry;
}

const char* get_junit_element(Verdict verdict) {
    switch (verdict) {
        case Verdict::unchanged:
        case Verdict::faster:
            return "";
        case Verdict::slower:
            return "failure";
        case Verdict::failed:
            return "error";
        default:
            return "skipped";
    }
}

std::string format_annotation(const char* level, const std::string& message) {
    std::string line = std::format("::{} title=sunlit compare::", level);
    for (const char c : sanitize_line(message)) {
        line += c == '%' ? "%25" : std::string(1, c);
    }
    return line + '\n';
}

}  // namespace

std::string describe_verdict(const BenchmarkComparison& benchmark) {
    std::string text = get_name(benchmark.verdict);
    if (!benchmark.metrics.empty()) {
        if (const auto& change = benchmark.metrics[0].change) {
            text += std::format(": {} {} ({})", get_name(benchmark.metrics[0].metric),
                                format_change(change->estimate), format_interval(*change));
        }
    }
    return text + (benchmark.note.empty() ? "" : ": " + benchmark.note);
}

std::string format_text(const Comparison& comparison) {
    std::string text = format_table(make_table(comparison), column_alignment) + '\n';
    for (const std::string& remark : collect_remarks(comparison)) {
        text += sanitize_line(remark) + '\n';
    }
    return text + format_summary(comparison) + '\n';
}

std::string format_markdown(const Comparison& comparison) {
    std::string text = std::format("### Benchmarks {}\n\n", format_summary(comparison));
    const Table table = make_table(comparison);
    for (const auto& row : table) {
        for (const std::string& cell : row) {
            const bool is_bold =
                &cell == &row[verdict_column] && (cell == "slower" || cell == "failed");
            text += std::format("| {0}{1}{0} ", is_bold ? "**" : "", escape_markdown(cell));
        }
        text += "|\n";
        if (&row == &table.front()) {
            for (const char alignment : column_alignment) {
                text += alignment == '<' ? "|:--" : "|--:";
            }
            text += "|\n";
        }
    }
    text += '\n';
    for (const std::string& remark : collect_remarks(comparison)) {
        text += "- " + escape_markdown(remark) + '\n';
    }
    return text;
}

std::string format_junit(const Comparison& comparison) {
    std::string cases;
    std::map<std::string, int> counts;
    const auto add_case = [&](const std::string& name, const std::string& element,
                              const std::string& message) {
        ++counts[element];
        const std::string body =
            element.empty() ? std::format("<system-out>{}</system-out>", escape_xml(message))
                            : std::format(R"(<{} message="{}"/>)", element, escape_xml(message));
        cases += std::format("  <testcase classname=\"benchmarks\" name=\"{}\">{}</testcase>\n",
                             escape_xml(name), body);
    };
    for (const BenchmarkComparison& benchmark : comparison.benchmarks) {
        add_case(benchmark.name, get_junit_element(benchmark.verdict), describe_verdict(benchmark));
    }
    for (const Difference& difference : comparison.differences) {
        add_case(std::format("{} ({})", difference.benchmark, difference.quantity),
                 difference.is_failure ? "failure" : "", describe_difference(difference));
    }
    return std::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"sunlit compare\" "
        "tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}</testsuite>\n",
        comparison.benchmarks.size() + comparison.differences.size(), counts["failure"],
        counts["error"], counts["skipped"], cases);
}

std::string format_json(const Comparison& comparison) {
    Json report{{"version", 1},
                {"outcome", get_name(comparison.get_outcome())},
                {"base_commit", comparison.base_commit},
                {"new_commit", comparison.new_commit},
                {"warnings", comparison.warnings},
                {"benchmarks", Json::array()},
                {"differences", Json::array()}};
    for (const BenchmarkComparison& benchmark : comparison.benchmarks) {
        report["benchmarks"].push_back(make_benchmark_json(benchmark));
    }
    for (const Difference& difference : comparison.differences) {
        report["differences"].push_back({{"name", difference.benchmark},
                                         {"what", difference.quantity},
                                         {"base", difference.base_value},
                                         {"new", difference.new_value}});
    }
    return serialize_json(report, 2);
}

std::string format_annotations(const Comparison& comparison) {
    std::string text;
    for (const BenchmarkComparison& benchmark : comparison.benchmarks) {
        if (benchmark.verdict >= Verdict::missing) {
            text += format_annotation(benchmark.verdict >= Verdict::slower ? "error" : "warning",
                                      benchmark.name + ": " + describe_verdict(benchmark));
        }
    }
    for (const Difference& difference : comparison.differences) {
        if (difference.is_failure) {
            text += format_annotation("error", describe_difference(difference));
        }
    }
    for (const std::string& warning : comparison.warnings) {
        text += format_annotation("warning", warning);
    }
    return text;
}

}  // namespace sunlit::bench
