#include "apps/perf/compare/options.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <sunlit/error.hpp>

#include "apps/perf/report/text.hpp"

namespace sunlit::bench {
namespace {

/// A pattern takes precedence over a general value, and --wall-threshold over --threshold.
/// If `inherits_threshold` is false, --threshold can only raise the wall threshold.
double select_wall_percent(const CompareOptions& options, const std::string& name,
                           bool inherits_threshold, double default_percent) {
    if (const auto percent = options.wall_thresholds.find_specific(name)) {
        return *percent;
    }
    const std::optional<double> general = options.wall_thresholds.general;
    std::optional<double> inherited = options.thresholds.find_specific(name);
    if (!inherited && !general) {
        inherited = options.thresholds.general;
    }
    const double fallback = general.value_or(default_percent);
    return inherits_threshold ? inherited.value_or(fallback)
                              : std::max(inherited.value_or(0), fallback);
}

}  // namespace

std::string make_exact_pattern(const std::string& name) {
    return std::format("^{}$", escape_characters(name, ".[\\()*+?{|^$"));
}

NamePattern::NamePattern(std::string text) : text_(std::move(text)) {
    auto expression = std::make_unique<regex_t>();
    const char* const pattern = text_.c_str() + (text_.starts_with('-') ? 1 : 0);
    if (regcomp(expression.get(), pattern, REG_EXTENDED | REG_NOSUB) != 0) {
        throw Error(std::format("'{}' is not a regular expression", text_));
    }
    expression_ = std::shared_ptr<regex_t>(expression.release(), [](regex_t* compiled) {
        regfree(compiled);
        delete compiled;
    });
}

bool NamePattern::matches_name(const std::string& name) const {
    return (regexec(expression_.get(), name.c_str(), 0, nullptr, 0) == 0) != text_.starts_with('-');
}

std::optional<double> Thresholds::find_specific(const std::string& name) const {
    for (const auto& [pattern, percent] : by_pattern | std::views::reverse) {
        if (pattern.matches_name(name)) {
            return percent;
        }
    }
    return std::nullopt;
}

double CompareOptions::get_timeout_seconds() const {
    return timeout_seconds.value_or(std::max(5.0, budget_seconds / 3));
}

double CompareOptions::get_threshold(const std::string& name, Metric metric,
                                     double default_percent) const {
    double percent = memory_threshold_percent;
    if (metric == Metric::work) {
        percent =
            thresholds.find_specific(name).value_or(thresholds.general.value_or(default_percent));
    } else if (metric != Metric::memory) {
        percent =
            select_wall_percent(*this, name, metric == Metric::manual || clock == Metric::wall,
                                std::max(default_percent, default_wall_threshold));
    }
    return std::log1p(percent / 100);
}

}  // namespace sunlit::bench
