// Results by commit and machine, stored as JSON Lines.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <sunlit/error.hpp>
#include <vector>

#include "apps/perf/stats/statistics.hpp"

namespace sunlit::bench {

/// One benchmark on one clock, from a report of `compare`.
struct PairedChange {
    std::string benchmark;
    std::string clock;
    std::string verdict;
    /// The logarithm of new / base.
    Interval change;
};

/// A line of the history: one run of the benchmarks, or one comparison.
struct Record {
    std::string commit;
    std::string subject;
    /// Seconds since 1970: the commit's date if git knows it, else when the record was added.
    std::int64_t time = 0;
    std::string machine;
    /// The wall time of each repetition, by benchmark.
    std::map<std::string, std::vector<double>> seconds;
    std::map<std::string, std::string> image_hashes;
    /// What `changes` are relative to; empty for the previous record's commit.
    std::string base_commit;
    std::vector<PairedChange> changes;
};

/// Fills the empty members of `record` from a file of Google Benchmark or of `compare --json`, and
/// from the current directory's git repository. Throws Error if nothing names the commit.
Record make_record(const std::filesystem::path& results, Record record, const WarningHandler& warn);

/// Appends the whole record or nothing. Any number of processes may append at once.
void append_record(const std::filesystem::path& history, const Record& record);

/// In chronological order. Damaged lines are skipped with a warning. Throws Error.
std::vector<Record> read_history(const std::filesystem::path& history, const WarningHandler& warn);

/// One self-contained HTML page, which marks shifts of at least `threshold_percent`.
std::string format_dashboard(const std::vector<Record>& records, double threshold_percent);

}  // namespace sunlit::bench
