// The history as one HTML page.
#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "apps/perf/history/history.hpp"
#include "apps/perf/report/chart.hpp"
#include "apps/perf/report/text.hpp"
#include "apps/perf/stats/change_points.hpp"

namespace sunlit::bench {
namespace {

constexpr const char* page_header = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Benchmark history</title>
<style>
body { font: 14px/1.5 sans-serif; color: #222; background: #f4f5f7; margin: 2em; }
h2 { font-size: 1.1em; margin-top: 2em; overflow-wrap: anywhere; }
.charts { display: grid; gap: 1em;
          grid-template-columns: repeat(auto-fill, minmax(min(100%, 480px), 1fr)); }
figure { margin: 0; padding: 1em; background: white; border-radius: 6px; overflow-wrap: anywhere; }
figcaption { font-weight: bold; }
svg { width: 100%; height: auto; }
ul { margin: 0; padding-left: 1.2em; }
.slower { color: #c62828; }
.faster { color: #2e7d32; }
</style>
<h1>Benchmark history</h1>
)";

/// One benchmark at one commit.
struct CommitEntry {
    const Record* record = nullptr;
    /// Of all runs, on one machine.
    std::vector<double> seconds;
    std::string image_hash;
    /// Of the latest comparison.
    const PairedChange* paired = nullptr;
};

struct Timeline {
    std::vector<CommitEntry> entries;
    std::map<std::string, std::size_t> commit_indices;

    CommitEntry& get_entry(const Record& record) {
        const auto [found, is_new] = commit_indices.try_emplace(record.commit, entries.size());
        CommitEntry& entry = is_new ? entries.emplace_back() : entries[found->second];
        entry.record = &record;
        return entry;
    }
};

/// A chart over commits, with a list of events below it.
class Figure {
public:
    Figure(const std::vector<CommitEntry>& entries, const char* unit)
        : entries_(entries), chart_{.x_title = "commit", .y_title = unit, .lines = {{}}} {}

    /// Adds the point of the next commit.
    void add_point(const Interval& value, const std::string& text) {
        const std::size_t index = chart_.lines[0].points.size();
        const Record& record = *entries_[index].record;
        const std::string commit = abbreviate_commit(record.commit);
        chart_.lines[0].points.push_back(
            {static_cast<double>(index), value,
             std::format("{} at {} {}", text, commit, record.subject)});
        if ((entries_.size() - 1 - index) % ((entries_.size() + 5) / 6) == 0) {
            chart_.x_ticks.push_back({static_cast<double>(index), commit});
        }
    }

    void add_line(const Chart::Line& line) { chart_.lines.push_back(line); }

    void add_event(std::size_t index, const char* style, const std::string& text) {
        const Record& record = *entries_[index].record;
        events_ +=
            std::format("<li><b class='{}'>{}</b> at <code>{}</code> {}</li>\n", style, text,
                        escape_xml(abbreviate_commit(record.commit)), escape_xml(record.subject));
    }

    void add_shift(std::size_t index, double log_ratio) {
        const char* const direction = log_ratio > 0 ? "slower" : "faster";
        chart_.marks.push_back(
            {static_cast<double>(index), format_change(log_ratio), log_ratio > 0});
        add_event(index, direction, std::format("{}, {}", format_change(log_ratio), direction));
    }

    [[nodiscard]] std::string format_html(const std::string& caption) const {
        return std::format("<figure><figcaption>{}</figcaption>\n{}<ul>{}</ul></figure>\n",
                           escape_xml(caption), format_svg({chart_}), events_);
    }

private:
    const std::vector<CommitEntry>& entries_;
    Chart chart_;
    std::string events_;
};

Figure make_time_figure(const Timeline& timeline, double min_shift) {
    const std::vector<CommitEntry>& entries = timeline.entries;
    std::vector<double> medians(entries.size());
    std::ranges::transform(entries, medians.begin(), compute_median, &CommitEntry::seconds);
    const std::vector<Segment> segments = find_segments(compute_logarithms(medians), min_shift);
    const TimeUnit unit = select_time_unit(std::exp(segments.back().mean));
    Figure figure(entries, unit.name);
    for (const auto& [entry, median] : std::views::zip(entries, medians)) {
        const auto [min, max] = std::ranges::minmax(entry.seconds);
        figure.add_point({median / unit.seconds, min / unit.seconds, max / unit.seconds},
                         format_seconds(median));
    }
    Chart::Line means{.is_guide = true, .color = 6};
    for (const Segment& segment : segments) {
        for (const std::size_t index : {segment.begin, segment.end - 1}) {
            means.points.push_back(
                {static_cast<double>(index), {std::exp(segment.mean) / unit.seconds}});
        }
    }
    figure.add_line(means);
    for (const auto& [previous, segment] : segments | std::views::pairwise) {
        figure.add_shift(segment.begin, segment.mean - previous.mean);
    }
    for (std::size_t index = 1; index < entries.size(); ++index) {
        if (entries[index].image_hash != entries[index - 1].image_hash) {
            figure.add_event(index, "image", "New image");
        }
    }
    return figure;
}

/// Each commit's level is its base's times its ratio, so the machine may differ at every commit.
Figure make_paired_figure(const Timeline& timeline) {
    Figure figure(timeline.entries, "% change since the first base");
    std::map<std::string, double> levels;
    double level = 0;
    for (const auto& [index, entry] : std::views::enumerate(timeline.entries)) {
        const std::string& base = entry.record->base_commit;
        const double base_level =
            base.empty() ? level : levels.try_emplace(base, level).first->second;
        const Interval& change = entry.paired->change;
        level = levels[entry.record->commit] = base_level + change.estimate;
        figure.add_point({convert_to_percent(level), convert_to_percent(base_level + change.lower),
                          convert_to_percent(base_level + change.upper)},
                         format_change(change.estimate));
        if (entry.paired->verdict == "slower" || entry.paired->verdict == "faster") {
            figure.add_shift(index, change.estimate);
        }
    }
    return figure;
}

using Timelines = std::map<std::string, Timeline>;

std::string format_section(const std::string& heading, const std::string& explanation,
                           const Timelines& timelines,
                           const std::function<Figure(const Timeline&)>& make_figure) {
    std::string html = std::format("<h2>{}</h2>\n<p>{}</p>\n<div class='charts'>\n",
                                   escape_xml(heading), explanation);
    for (const auto& [caption, timeline] : timelines) {
        html += make_figure(timeline).format_html(caption);
    }
    return html + "</div>\n";
}

}  // namespace

std::string format_dashboard(const std::vector<Record>& records, double threshold_percent) {
    std::map<std::string, Timelines> times_by_machine;
    std::map<std::string, Timelines> changes_by_machine;
    for (const Record& record : records) {
        for (const auto& [benchmark, seconds] : record.seconds) {
            CommitEntry& entry = times_by_machine[record.machine][benchmark].get_entry(record);
            entry.seconds.append_range(seconds);
            if (record.image_hashes.contains(benchmark)) {
                entry.image_hash = record.image_hashes.at(benchmark);
            }
        }
        for (const PairedChange& paired : record.changes) {
            const std::string caption = std::format("{} ({})", paired.benchmark, paired.clock);
            changes_by_machine[record.machine][caption].get_entry(record).paired = &paired;
        }
    }
    std::string page = page_header;
    for (const auto& [machine, timelines] : changes_by_machine) {
        page += format_section(
            "Paired comparisons" + (machine.empty() ? "" : " on " + machine),
            "Each commit's change from its base, accumulated; lower is better. A bar is the 95% "
            "interval of that one change. Verdicts of slower and faster are marked.",
            timelines, make_paired_figure);
    }
    for (const auto& [machine, timelines] : times_by_machine) {
        page += format_section(
            machine,
            std::format("Time for one iteration; lower is better. A dot is the median at a commit, "
                        "and its bar the range. Shifts of {:g}% or more that exceed the noise are "
                        "marked.",
                        threshold_percent),
            timelines, [&](const Timeline& timeline) {
                return make_time_figure(timeline, std::log1p(threshold_percent / 100));
            });
    }
    return page + "</html>\n";
}

}  // namespace sunlit::bench
