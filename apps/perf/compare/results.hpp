// Reading the JSON that Google Benchmark writes.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sunlit::bench {

/// A benchmark reports the hash of its image as a label with this prefix.
inline constexpr std::string_view image_label_prefix = "picture:";

/// Shorter times, which only an empty loop gives, are read as this value and mean zero.
inline constexpr double zero_seconds = 1e-11;

/// All the repetitions of one benchmark.
struct Samples {
    /// For one iteration; at least `zero_seconds`.
    std::vector<double> wall_seconds;
    std::vector<double> cpu_seconds;
    /// Of the last repetition.
    double iteration_count = 0;
    std::map<std::string, std::vector<double>> counters;
    std::set<std::string> image_hashes;
    /// The message of SkipWithError, or the reason that the times are invalid.
    std::optional<std::string> error;
    /// The message of SkipWithMessage.
    std::optional<std::string> skip_message;

    void append_samples(const Samples& other);
};

/// What a file does not state is empty or 0.
struct Machine {
    std::string host;
    std::string cpu_model;
    std::string isa;
    std::string caches;
    int cpu_count = 0;
    double megahertz = 0;
};

struct Results {
    Machine machine;
    std::string commit;
    /// In the file's order, and unique: see `make_unique_name`.
    std::vector<std::string> names;
    std::map<std::string, Samples> benchmarks;
};

/// `name` for the first benchmark that is registered under it, then "name #2" and so on.
std::string make_unique_name(const std::string& name, std::size_t occurrence_index);

/// Whether the benchmark's name has an option such as "manual_time" or "process_time".
bool has_name_option(std::string_view name, std::string_view option);

/// The text of a file that may be compressed, or a pipe. Throws Error.
std::string read_results_text(const std::filesystem::path& file);

/// Ignores lines before and after the JSON. `source` names the text in errors. Throws Error.
Results parse_results(std::string_view text, const std::string& source);

/// A name that is equal for machines whose times can be compared.
std::string describe_machine(const Machine& machine);

}  // namespace sunlit::bench
