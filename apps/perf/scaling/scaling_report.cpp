#include "apps/perf/scaling/scaling_report.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "apps/perf/report/chart.hpp"
#include "apps/perf/report/text.hpp"

namespace sunlit::bench {
namespace {

std::string format_factor(double factor) { return format_magnitude(factor) + 'x'; }

std::string format_levels(const std::vector<OptimizationLevel>& levels) {
    Table table{{"level", "threads", "time", "Mrays/s", "speed-up", "step", "image"}};
    double previous_seconds = levels.front().seconds;
    for (const OptimizationLevel& level : levels) {
        std::string image = level.has_same_image() ? "same" : "DIFFERENT";
        if (level.differing_count > 0 && level.has_same_image()) {
            image += std::format(" (all but {} of the pixels)", level.differing_count);
        }
        if (level.is_sampled) {
            image += std::format("; time extrapolated from {} pixels", level.pixel_count);
        }
        table.push_back({level.name, std::to_string(level.thread_count),
                         format_seconds(level.seconds),
                         std::format("{:.3g}", level.rays_per_second / 1e6),
                         format_factor(levels.front().seconds / level.seconds),
                         format_factor(previous_seconds / level.seconds), image});
        previous_seconds = level.seconds;
    }
    return format_table(table, "<>>>>><");
}

std::string format_curves(const std::vector<ScalingCurve>& curves) {
    Table table{{"scaling", "threads", "time", "speed-up", "95% interval", "efficiency", "serial",
                 "95% interval", ""}};
    for (const ScalingCurve& curve : curves) {
        for (const ScalingPoint& point : curve.points) {
            auto& row = table.emplace_back();
            row = {curve.name, std::to_string(point.thread_count), format_seconds(point.seconds)};
            if (point.thread_count == 1) {
                continue;
            }
            const Interval& speedup = point.speedup;
            const Interval serial = compute_serial_fraction(speedup, point.thread_count);
            row.insert(row.end(),
                       {format_factor(speedup.estimate),
                        std::format("{:.2f} to {:.2f}", speedup.lower, speedup.upper),
                        std::format("{:.0f}%", 100 * speedup.estimate / point.thread_count),
                        std::format("{:.1f}%", 100 * serial.estimate),
                        std::format("{:.1f} to {:.1f}", 100 * serial.lower, 100 * serial.upper),
                        point.note});
        }
    }
    return format_table(table, "<>>>>>>><");
}

bool has_projection(const ScalingSection& section) {
    return std::ranges::any_of(section.curves,
                               [](const ScalingCurve& curve) { return !curve.projection.empty(); });
}

std::string format_projections(const std::vector<ScalingCurve>& curves) {
    Table table{{"projection, not measured"}};
    for (const int core_count : projected_core_counts) {
        table[0].push_back(std::format("{} cores", core_count));
    }
    for (const ScalingCurve& curve : curves) {
        if ((curve.name == "render" || curve.name == "total") && !curve.projection.empty()) {
            table.push_back({curve.name});
            std::ranges::transform(curve.projection, std::back_inserter(table.back()),
                                   format_factor);
        }
    }
    return format_table(table, std::string("<").append(projected_core_counts.size(), '>'));
}

void append_csv_rows(const ScalingSection& section, std::string& csv) {
    const std::string name = escape_csv(section.name);
    for (const OptimizationLevel& level : section.levels) {
        csv += std::format("{},ladder,{},{},{:.6g},{:.6g},,,,,,,{:.6g},{}\n", name,
                           escape_csv(level.name), level.thread_count, level.seconds,
                           section.levels.front().seconds / level.seconds,
                           level.rays_per_second / 1e6, level.is_sampled ? "sampled" : "");
    }
    for (const ScalingCurve& curve : section.curves) {
        for (const ScalingPoint& point : curve.points) {
            const Interval& speedup = point.speedup;
            std::string fractions = ",,";
            if (point.thread_count > 1) {
                const Interval serial = compute_serial_fraction(speedup, point.thread_count);
                fractions = std::format("{:.4f},{:.4f},{:.4f}", serial.estimate, serial.lower,
                                        serial.upper);
            }
            csv += std::format("{},scaling,{},{},{:.6g},{:.4f},{:.4f},{:.4f},{:.4f},{},,{}\n", name,
                               curve.name, point.thread_count, point.seconds, speedup.estimate,
                               speedup.lower, speedup.upper, speedup.estimate / point.thread_count,
                               fractions, point.note);
        }
        for (const auto [core_count, speedup] :
             std::views::zip(projected_core_counts, curve.projection)) {
            csv += std::format("{},projection,{},{},,{:.4f},,,,,,,,not measured\n", name,
                               curve.name, core_count, speedup);
        }
    }
}

std::size_t get_curve_color(const ScalingCurve& curve) {
    const std::array names{"render", "build", "write", "load", "total", "ceiling"};
    return (std::ranges::find(names, curve.name) - names.begin()) % names.size();
}

Chart make_scaling_chart(const ScalingSection& section, bool is_busy) {
    Chart chart{.title = section.title,
                .x_title = is_busy ? "threads, on a busy machine" : "threads",
                .y_title = "speed-up",
                .starts_at_zero = true};
    Chart::Line ideal{.name = "ideal", .is_guide = true, .color = 6};
    const std::vector<ScalingPoint>& points = section.curves.front().points;
    for (const auto& [index, point] : std::views::enumerate(points)) {
        const auto x = static_cast<double>(point.thread_count);
        ideal.points.push_back({x, {x}});
        if (index == 0 || x - chart.x_ticks.back().x >= points.back().thread_count / 20.0) {
            chart.x_ticks.push_back({x, std::to_string(point.thread_count)});
        }
        if (index > 0 && point.note != points[index - 1].note) {
            chart.x_title += std::format("; {} from {}", point.note, point.thread_count);
        }
    }
    chart.lines.push_back(ideal);
    for (const ScalingCurve& curve : section.curves) {
        Chart::Line line{.name = curve.name,
                         .is_guide = curve.name == "ceiling",
                         .color = get_curve_color(curve)};
        for (const ScalingPoint& point : curve.points) {
            line.points.push_back({static_cast<double>(point.thread_count), point.speedup,
                                   curve.name + ' ' + format_factor(point.speedup.estimate)});
        }
        chart.lines.push_back(line);
    }
    return chart;
}

Chart make_projection_chart(const ScalingSection& section) {
    Chart chart{.title = "Projection, not measured: " + section.name,
                .x_title = "cores",
                .y_title = "speed-up",
                .starts_at_zero = true};
    for (const int core_count : projected_core_counts) {
        chart.x_ticks.push_back({static_cast<double>(core_count), std::to_string(core_count)});
    }
    for (const ScalingCurve& curve : section.curves) {
        Chart::Line line{.name = curve.name, .color = get_curve_color(curve)};
        for (const auto& [tick, speedup] : std::views::zip(chart.x_ticks, curve.projection)) {
            line.points.push_back(
                {tick.x, {speedup, speedup, speedup}, curve.name + ' ' + format_factor(speedup)});
        }
        if (!line.points.empty()) {
            chart.lines.push_back(line);
        }
    }
    return chart;
}

}  // namespace

std::string format_text(const ScalingReport& report) {
    std::string text = report.machine + '\n';
    for (const ScalingSection& section : report.sections) {
        text += std::format("\n== {}\n\n", sanitize_line(section.title));
        if (!section.levels.empty()) {
            text += format_levels(section.levels) + '\n';
        }
        text += format_curves(section.curves);
        if (has_projection(section)) {
            text += '\n' + format_projections(section.curves);
        }
        if (!section.projection_note.empty()) {
            text += '\n' + section.projection_note + '\n';
        }
    }
    text += "\nserial: the Karp-Flatt fraction.\n";
    if (report.score) {
        text += std::format(
            "ceiling: independent one-thread renders at the same time, the maximum on this "
            "machine.\n\nscore: {:.1f} images a second{}\n",
            *report.score, report.is_standard_score ? "" : " (not comparable between machines)");
    }
    return text + (report.warning.empty() ? "" : '\n' + report.warning + '\n');
}

std::string format_csv(const ScalingReport& report) {
    std::string csv =
        "scene,table,name,threads,seconds,speedup,speedup_low,speedup_high,efficiency,serial,"
        "serial_low,serial_high,mrays_per_second,note\n";
    for (const ScalingSection& section : report.sections) {
        append_csv_rows(section, csv);
    }
    if (report.score) {
        csv += std::format("all,score,total,,{:.6g},,,,,,,,,{:.1f} images a second\n",
                           1 / *report.score, *report.score);
    }
    return csv + (report.warning.empty()
                      ? ""
                      : std::format("all,warning,,,,,,,,,,,,{}\n", escape_csv(report.warning)));
}

std::string format_svg(const ScalingReport& report) {
    std::vector<Chart> charts;
    for (const ScalingSection& section : report.sections) {
        charts.push_back(make_scaling_chart(section, !report.warning.empty()));
        if (has_projection(section)) {
            charts.push_back(make_projection_chart(section));
        }
    }
    return format_svg(charts);
}

}  // namespace sunlit::bench
