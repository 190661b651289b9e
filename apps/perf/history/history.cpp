#include "apps/perf/history/history.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstring>
#include <format>
#include <sstream>

#include "apps/perf/compare/results.hpp"
#include "apps/perf/process/git.hpp"
#include "apps/perf/report/json.hpp"
#include "apps/perf/report/text.hpp"
#include "core/base/text.hpp"
#include "core/io/file/atomic_file.hpp"
#include "core/io/file/input_file.hpp"

namespace sunlit::bench {
namespace {

constexpr const char* version_key = "sunlit_history";
constexpr int history_version = 1;

/// Excludes other writers of a history file. It creates the file if necessary, and removes it
/// again if it stays empty.
class HistoryLock {
public:
    explicit HistoryLock(const std::filesystem::path& path) : path_(resolve_output_path(path)) {
        // The writer that held the lock has replaced the file, unless it failed.
        do {
            close(descriptor_);
            descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
            if (descriptor_ < 0 || flock(descriptor_, LOCK_EX) != 0) {
                const int cause = errno;
                close(descriptor_);
                throw Error(
                    std::format("{}: cannot write: {}", path.string(), std::strerror(cause)));
            }
        } while (!is_current());
    }
    HistoryLock(const HistoryLock&) = delete;
    HistoryLock& operator=(const HistoryLock&) = delete;
    ~HistoryLock() {
        if (is_current() && lseek(descriptor_, 0, SEEK_END) == 0) {
            unlink(path_.c_str());
        }
        close(descriptor_);
    }

private:
    [[nodiscard]] bool is_current() const {
        struct stat locked{};
        struct stat named{};
        return fstat(descriptor_, &locked) == 0 && stat(path_.c_str(), &named) == 0 &&
               locked.st_ino == named.st_ino;
    }

    std::filesystem::path path_;
    int descriptor_ = -1;
};

/// Throws Error for any other kind of file, so that a mistyped --history does not change it.
std::string read_history_text(const std::filesystem::path& history) {
    const InputFile file(history);
    std::string text = file.excerpt(0, file.size());
    const std::string_view start = trim_whitespace(text).substr(0, 1 << 16);
    if (!std::format("{{\"{}\"", version_key).starts_with(start) && !start.contains(version_key)) {
        file.fail("it is not a sunlit history; name a history or a new file with --history");
    }
    return text;
}

/// `entry` is a clock of a comparison's report, or an element of a record's "changes".
PairedChange parse_change(const std::string& benchmark, const Json& entry) {
    const auto to_log_ratio = [](const Json& percent) {
        return std::log1p(std::max(percent.get<double>(), -99.999) / 100);
    };
    const Json& interval = entry.at("interval_percent");
    return {benchmark,
            entry.at("clock"),
            entry.at("verdict"),
            {to_log_ratio(entry.at("change_percent")), to_log_ratio(interval.at(0)),
             to_log_ratio(interval.at(1))}};
}

/// Empty if the line is damaged.
std::optional<Record> parse_record(const std::string& line, const std::filesystem::path& history) {
    Record record;
    try {
        const Json json = Json::parse(line);
        if (const int version = json.at(version_key); version > history_version) {
            throw Error(std::format(
                "{}: it has records of version {}, but this sunlit reads version {}; use a newer "
                "sunlit",
                history.string(), version, history_version));
        }
        json.at("commit").get_to(record.commit);
        json.at("subject").get_to(record.subject);
        json.at("time").get_to(record.time);
        json.at("machine").get_to(record.machine);
        json.at("seconds").get_to(record.seconds);
        json.at("pictures").get_to(record.image_hashes);
        record.base_commit = json.value("base_commit", "");
        for (const Json& entry : json.value("changes", Json::array())) {
            record.changes.push_back(parse_change(entry.at("name"), entry));
        }
    } catch (const Json::exception&) {
        return std::nullopt;
    }
    const bool has_valid_times = std::ranges::all_of(record.seconds, [](const auto& entry) {
        return !entry.second.empty() && std::ranges::min(entry.second) > 0;
    });
    return has_valid_times ? std::optional(record) : std::nullopt;
}

std::string serialize_record(const Record& record) {
    Json json{{"commit", record.commit},   {"subject", record.subject},
              {"time", record.time},       {"machine", record.machine},
              {"seconds", record.seconds}, {"pictures", record.image_hashes}};
    for (const PairedChange& entry : record.changes) {
        json["base_commit"] = record.base_commit;
        json["changes"].push_back(
            {{"name", entry.benchmark},
             {"clock", entry.clock},
             {"verdict", entry.verdict},
             {"change_percent", convert_to_percent(entry.change.estimate)},
             {"interval_percent",
              {convert_to_percent(entry.change.lower), convert_to_percent(entry.change.upper)}}});
    }
    // The version is the first key, as it identifies the file.
    return std::format("{{\"{}\":{},{}", version_key, history_version,
                       serialize_json(json, -1).substr(1));
}

using OmissionHandler = std::function<void(const std::string& name, const std::string& reason)>;

/// Returns the commit that the report names.
std::string add_comparison(const Json& report, Record& record, const OmissionHandler& omit) {
    for (const Json& benchmark : report.at("benchmarks")) {
        const std::size_t previous_count = record.changes.size();
        for (const Json& clock : benchmark.value("clocks", Json::array({benchmark}))) {
            if (clock.contains("change_percent")) {
                record.changes.push_back(parse_change(benchmark.at("name"), clock));
            }
        }
        if (record.changes.size() == previous_count) {
            omit(benchmark.at("name"), benchmark.at("note"));
        }
    }
    record.base_commit = report.value("base_commit", "");
    return report.value("new_commit", "");
}

/// Returns the commit that the results name.
std::string add_results(const Results& results, Record& record, const OmissionHandler& omit) {
    if (record.machine.empty()) {
        record.machine = describe_machine(results.machine);
    }
    for (const auto& [name, samples] : results.benchmarks) {
        if (samples.error || samples.wall_seconds.empty()) {
            omit(name, samples.error.value_or("skipped: " + samples.skip_message.value_or("")));
        } else if (compute_median(samples.wall_seconds) <= zero_seconds) {
            omit(name, "its time is 0");
        } else {
            record.seconds[name] = samples.wall_seconds;
        }
        if (!samples.image_hashes.empty()) {
            record.image_hashes[name] = *samples.image_hashes.begin();
        }
    }
    return results.commit;
}

}  // namespace

Record make_record(const std::filesystem::path& results, Record record,
                   const WarningHandler& warn) {
    const OmissionHandler omit = [&](const std::string& name, const std::string& reason) {
        warn(std::format("{} is omitted: {}", make_printable(name, 100),
                         make_printable(reason, 100)));
    };
    const std::string text = read_results_text(results);
    const Json report = text.contains("\"outcome\"") ? Json::parse(text, nullptr, false) : Json();
    std::string commit;
    try {
        commit = report.contains("outcome")
                     ? add_comparison(report, record, omit)
                     : add_results(parse_results(text, results), record, omit);
    } catch (const Json::exception& error) {
        throw Error(std::format("{}: not the JSON that compare --json writes: {}", results.string(),
                                sanitize_line(error.what())));
    }
    if (record.seconds.empty() && record.changes.empty()) {
        throw Error(results.string() + ": no benchmark has a time, so there is nothing to add");
    }
    record.commit = record.commit.empty() ? commit : record.commit;
    try {
        const Commit known = resolve_commit(record.commit.empty() ? "HEAD" : record.commit);
        record.commit = known.hash;
        record.time = known.time;
        record.subject = record.subject.empty() ? known.subject : record.subject;
    } catch (const Error&) {
        if (record.commit.empty()) {
            throw Error("the results name no commit and this is no git repository; give --commit");
        }
        record.time = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
    }
    return record;
}

void append_record(const std::filesystem::path& history, const Record& record) {
    if (is_stream(history)) {
        throw Error(std::format("--history = '{}' is not a regular file", history.string()));
    }
    const HistoryLock lock(history);
    const std::string text = read_history_text(history);
    write_file(history, text + (text.empty() || text.ends_with('\n') ? "" : "\n") +
                            serialize_record(record));
}

std::vector<Record> read_history(const std::filesystem::path& history, const WarningHandler& warn) {
    std::istringstream lines(read_history_text(history));
    std::vector<Record> records;
    std::string line;
    for (int line_number = 1; std::getline(lines, line); ++line_number) {
        if (std::optional<Record> record = parse_record(line, history)) {
            records.push_back(std::move(*record));
        } else if (!trim_whitespace(line).empty()) {
            warn(std::format("{}:{}: skipped a damaged record", history.string(), line_number));
        }
    }
    if (records.empty()) {
        throw Error(history.string() +
                    ": it contains no records; add some with `sunlit track add`");
    }
    std::ranges::stable_sort(records, {}, &Record::time);
    return records;
}

}  // namespace sunlit::bench
