#include "apps/perf/report/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>

#include "apps/perf/report/text.hpp"
#include "core/base/text.hpp"

namespace sunlit::bench {
namespace {

constexpr double plot_left = 60;
constexpr double plot_right = Chart::width - 30;
constexpr double plot_top = 52;
constexpr double plot_bottom = Chart::height - 42;
/// Okabe and Ito's colors, which color-blind readers can tell apart.
constexpr std::array line_colors{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                 "#d55e00", "#444444", "#999999"};
constexpr std::size_t max_dot_count = 150;

/// Maps values to pixels.
struct Axis {
    double start;
    double end;
    double min = std::numeric_limits<double>::max();
    double max = std::numeric_limits<double>::lowest();

    void include_value(double value) {
        min = std::min(min, value);
        max = std::max(max, value);
    }
    double operator()(double value) const {
        return start + (end - start) * (max > min ? (value - min) / (max - min) : 0.5);
    }
};

/// Widens the axis to round numbers, and returns the step between them.
double round_axis_limits(Axis& axis) {
    const double raw_step = std::max({axis.max - axis.min, 0.04 * axis.max, 1e-12}) / 4;
    const double power = std::pow(10, std::floor(std::log10(raw_step)));
    const double step = power * (raw_step > 5 * power ? 10 : raw_step > 2 * power ? 5 : 2);
    axis.min = std::floor(axis.min / step) * step;
    axis.max = std::max(std::ceil(axis.max / step) * step, axis.min + step);
    return step;
}

std::string draw_text(double x, double y, std::string_view text, std::string_view attributes) {
    return std::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes,
                       escape_xml(text));
}

std::string draw_axes(const Chart& chart, const Axis& x, const Axis& y, double step) {
    std::string svg = draw_text(plot_left, 18, make_printable(chart.title, 58),
                                "font-size='14' font-weight='bold'");
    for (int tick = 0; y.min + tick * step < y.max + step / 2; ++tick) {
        const double value = y.min + tick * step;
        svg += std::format("<path d='M{} {:.1f}H{}' stroke='#e4e4e4'/>\n", plot_left, y(value),
                           plot_right);
        svg += draw_text(plot_left - 8, y(value) + 4, std::format("{:.5g}", value),
                         "text-anchor='end'");
    }
    for (const Chart::Label& tick : chart.x_ticks) {
        svg += draw_text(x(tick.x), plot_bottom + 16, tick.text, "text-anchor='middle'");
    }
    return svg +
           draw_text((plot_left + plot_right) / 2, plot_bottom + 33, chart.x_title,
                     "text-anchor='middle'") +
           draw_text(-(plot_top + plot_bottom) / 2, 14, chart.y_title,
                     "text-anchor='middle' transform='rotate(-90)'");
}

std::string draw_line(const Chart::Line& line, const char* color, const Axis& x, const Axis& y) {
    std::string path;
    std::string dots;
    for (const Chart::Point& point : line.points) {
        path += std::format("{:.1f},{:.1f} ", x(point.x), y(point.y.estimate));
        if (!line.is_guide && line.points.size() <= max_dot_count) {
            dots += std::format(
                "<path d='M{0:.1f} {1:.1f}V{2:.1f}' stroke='{3}' opacity='0.4'/><circle "
                "cx='{0:.1f}' cy='{4:.1f}' r='2.5' fill='{3}'><title>{5}</title></circle>\n",
                x(point.x), y(std::max(point.y.lower, y.min)), y(std::min(point.y.upper, y.max)),
                color, y(point.y.estimate), escape_xml(point.tooltip));
        }
    }
    return std::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='1.5'{}/>\n{}",
                       path, color, line.is_guide ? " stroke-dasharray='5 4'" : "", dots);
}

std::string draw_marks(const Chart& chart, const Axis& x) {
    std::string svg;
    double next_label_x = 0;
    for (const Chart::Label& mark : chart.marks) {
        const char* color = mark.is_regression ? "#c62828" : "#2e7d32";
        svg += std::format("<path class='mark' d='M{:.1f} {}V{}' stroke='{}'/>\n", x(mark.x),
                           plot_top - 8, plot_bottom, color);
        if (x(mark.x) >= next_label_x) {
            svg += draw_text(x(mark.x), plot_top - 12, mark.text,
                             std::format("text-anchor='middle' fill='{}'", color));
            next_label_x = x(mark.x) + 50;
        }
    }
    return svg;
}

std::string draw_chart(const Chart& chart) {
    Axis x{plot_left, plot_right};
    Axis y{plot_bottom, plot_top};
    for (const Chart::Line& line : chart.lines) {
        for (const Chart::Point& point : line.points) {
            x.include_value(point.x);
            y.include_value(point.y.estimate);
        }
    }
    for (const Chart::Label& tick : chart.x_ticks) {
        x.include_value(tick.x);
    }
    if (chart.starts_at_zero) {
        y.include_value(0);
    }
    const double step = round_axis_limits(y);
    std::string svg = draw_axes(chart, x, y, step) + draw_marks(chart, x);
    double legend_x = plot_left;
    for (const Chart::Line& line : chart.lines) {
        const char* color = line_colors.at(line.color);
        svg += draw_line(line, color, x, y);
        if (!line.name.empty()) {
            svg += draw_text(legend_x, 38, (line.is_guide ? "-- " : "● ") + line.name,
                             std::format("fill='{}'", color));
            legend_x += 26 + 6.5 * static_cast<double>(line.name.size());
        }
    }
    return svg;
}

}  // namespace

std::string format_svg(const std::vector<Chart>& charts) {
    const std::size_t column_count = charts.size() > 1 ? 2 : 1;
    std::string svg = std::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
        "font-family='sans-serif' font-size='11' fill='#222'>\n"
        "<rect width='{0}' height='{1}' fill='white'/>\n",
        column_count * Chart::width, (charts.size() + 1) / 2 * Chart::height);
    for (std::size_t i = 0; i < charts.size(); ++i) {
        svg += std::format("<g transform='translate({} {})'>\n{}</g>\n", i % 2 * Chart::width,
                           i / 2 * Chart::height, draw_chart(charts[i]));
    }
    return svg + "</svg>\n";
}

}  // namespace sunlit::bench
