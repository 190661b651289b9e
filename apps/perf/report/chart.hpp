// Line charts as SVG.
#pragma once

#include <string>
#include <vector>

#include "apps/perf/stats/statistics.hpp"

namespace sunlit::bench {

/// All strings are plain text.
struct Chart {
    static constexpr int width = 560;
    static constexpr int height = 280;

    struct Point {
        double x = 0;
        Interval y;
        std::string tooltip;
    };
    struct Line {
        /// A line with no name stays out of the legend.
        std::string name;
        std::vector<Point> points;
        /// Dashed, with no dots.
        bool is_guide = false;
        /// An index into a palette of seven, whose last two are grays.
        std::size_t color = 0;
    };
    struct Label {
        double x = 0;
        std::string text;
        bool is_regression = false;
    };

    std::string title;
    std::string x_title;
    std::string y_title;
    bool starts_at_zero = false;
    std::vector<Line> lines;
    std::vector<Label> x_ticks;
    /// Vertical rules across the chart.
    std::vector<Label> marks;
};

/// The charts as one image, two to a row.
std::string format_svg(const std::vector<Chart>& charts);

}  // namespace sunlit::bench
