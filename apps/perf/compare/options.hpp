// The settings of a comparison, and the threshold that they give each benchmark.
#pragma once

#include <regex.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sunlit::bench {

/// What is compared. Reports call it the clock.
enum class Metric : std::uint8_t {
    /// The CPU time of all threads and child processes.
    work,
    /// Elapsed time.
    wall,
    /// The time that a UseManualTime benchmark reports.
    manual,
    /// The peak resident memory of a command.
    memory,
};

/// A POSIX extended regular expression. As in Google Benchmark, a leading minus sign negates it.
class NamePattern {
public:
    /// Throws Error if `text` is invalid.
    explicit NamePattern(std::string text);

    [[nodiscard]] bool matches_name(const std::string& name) const;
    [[nodiscard]] const std::string& get_text() const { return text_; }

private:
    std::string text_;
    std::shared_ptr<const regex_t> expression_;
};

/// A regular expression that matches only `name`.
std::string make_exact_pattern(const std::string& name);

/// The values of one repeatable threshold option, in percent.
struct Thresholds {
    std::optional<double> general;
    std::vector<std::pair<NamePattern, double>> by_pattern;

    /// That of the last pattern which matches `name`.
    [[nodiscard]] std::optional<double> find_specific(const std::string& name) const;
};

/// The default thresholds, in percent.
inline constexpr double default_program_threshold = 1;
inline constexpr double default_command_threshold = 2;
inline constexpr double default_file_threshold = 5;
inline constexpr double default_wall_threshold = 4;

struct CompareOptions {
    Thresholds thresholds;
    Thresholds wall_thresholds;
    double memory_threshold_percent = 5;
    /// `work` or `wall`. By default both for processes, and `wall` for files.
    std::optional<Metric> clock;
    NamePattern filter{"."};
    bool allow_new_images = false;

    // The rest is for processes.
    double budget_seconds = 60;
    /// By default a third of the budget, and at least 5.
    std::optional<double> timeout_seconds;
    /// How long each process times its benchmark.
    double min_seconds = 0.02;
    bool fail_fast = false;
    /// Whether two commands may run at the same time.
    bool allow_concurrent = false;
    std::vector<std::string> arguments;

    [[nodiscard]] double get_timeout_seconds() const;

    /// The slowdown that counts for benchmark `name`, as a log-ratio. `default_percent` is the
    /// default of `thresholds`.
    [[nodiscard]] double get_threshold(const std::string& name, Metric metric,
                                       double default_percent) const;
};

}  // namespace sunlit::bench
