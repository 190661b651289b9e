#include "apps/perf/compare/results.hpp"

#include <algorithm>
#include <cstdint>
#include <format>
#include <sunlit/error.hpp>

#include "apps/perf/report/json.hpp"
#include "apps/perf/report/text.hpp"
#include "core/io/file/decompress.hpp"

namespace sunlit::bench {
namespace {

constexpr std::uint64_t max_results_bytes = 1 << 30;

/// Redirected standard output has whatever else the program printed around the JSON.
std::string_view strip_banners(std::string_view text) {
    const std::size_t begin = text.find("{\n  \"context\": {");
    const std::size_t end = text.find("\n}", begin);
    return end == std::string_view::npos ? text : text.substr(begin, end + 2 - begin);
}

/// Google Benchmark writes NaN and Infinity, which JSON does not allow. They become null.
std::string replace_non_finite_numbers(std::string_view text) {
    if (!text.contains("NaN") && !text.contains("Infinity")) {
        return std::string(text);
    }
    std::string result;
    bool is_quoted = false;
    while (!text.empty()) {
        std::size_t length = is_quoted && text[0] == '\\' ? 2 : 1;
        std::string_view replacement = text.substr(0, length);
        is_quoted ^= text[0] == '"';
        if (!is_quoted && (text[0] == 'N' || text[0] == 'I' || text[0] == '-')) {
            for (const std::string_view word : {"NaN", "-NaN", "Infinity", "-Infinity"}) {
                if (text.starts_with(word)) {
                    replacement = "null";
                    length = word.size();
                }
            }
        }
        result += replacement;
        text.remove_prefix(std::min(length, text.size()));
    }
    return result;
}

Machine parse_machine(const Json& context) {
    Machine machine{.host = context.value("host_name", ""),
                    .cpu_model = context.value("cpu_model", ""),
                    .isa = context.value("isa", ""),
                    .cpu_count = context.value("num_cpus", 0),
                    .megahertz = context.value("mhz_per_cpu", 0.0)};
    for (const Json& cache : context.value("caches", Json::array())) {
        machine.caches += std::format("{}{}", machine.caches.empty() ? "" : "/",
                                      cache.value("size", std::int64_t{0}) / 1024);
    }
    return machine;
}

bool is_counter(const std::string& key, const Json& value) {
    static const std::set<std::string> reserved_keys{"family_index", "per_family_instance_index",
                                                     "repetitions",  "repetition_index",
                                                     "threads",      "iterations",
                                                     "real_time",    "cpu_time"};
    return value.is_number() && !reserved_keys.contains(key) && !key.ends_with("_per_second");
}

void add_repetition(const Json& run, Samples& samples) {
    static const std::map<std::string, double> units{
        {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
    const std::string unit_name = run.value("time_unit", "ns");
    const auto unit = units.find(unit_name);
    const Json& wall = run.at("real_time");
    const Json cpu = run.value("cpu_time", wall);
    if (unit == units.end()) {
        samples.error = std::format("time_unit = '{}' is not ns, us, ms or s", unit_name);
        return;
    }
    if (!wall.is_number() || !cpu.is_number() || wall.get<double>() < 0 || cpu.get<double>() < 0) {
        samples.error = "real_time or cpu_time is not a finite, non-negative number";
        return;
    }
    samples.wall_seconds.push_back(std::max(wall.get<double>() * unit->second, zero_seconds));
    samples.cpu_seconds.push_back(std::max(cpu.get<double>() * unit->second, zero_seconds));
    samples.iteration_count = run.value("iterations", 0.0);
    for (const auto& [key, value] : run.get_ref<const Json::object_t&>()) {
        if (is_counter(key, value)) {
            samples.counters[key].push_back(value);
        }
    }
    if (const std::string label = run.value("label", ""); label.starts_with(image_label_prefix)) {
        samples.image_hashes.insert(label.substr(image_label_prefix.size()));
    }
}

/// Groups the entries of "benchmarks" by name, and those of one name by registration.
class RunCollector {
public:
    void add_run(const Json& run) {
        const std::string aggregate = run.value("aggregate_name", "");
        if (!aggregate.empty() && aggregate != "mean") {
            return;
        }
        const std::string name = run.value("run_name", run.at("name").get<std::string>());
        const auto [entry, is_new_name] = groups_.try_emplace(name);
        if (is_new_name) {
            names_.push_back(name);
        }
        Group& group = entry->second;
        // Old releases write no family_index, but repetition_index starts again.
        const int repetition = aggregate.empty() ? run.value("repetition_index", -1) : -1;
        group.restart_count += repetition == 0 && !is_new_name ? 1 : 0;
        const auto [instance, is_new] =
            group.instances.try_emplace({run.value("family_index", group.restart_count),
                                         run.value("per_family_instance_index", 0)});
        Samples& samples = instance->second;
        if (run.value("error_occurred", false)) {
            samples.error = run.value("error_message", "it reported an error");
        } else if (run.value("skipped", false)) {
            samples.skip_message = run.value("skip_message", "");
        } else if (aggregate.empty() || is_new) {
            // A mean substitutes, as one sample, for repetitions that the file omits.
            add_repetition(run, samples);
        }
    }

    void move_into(Results& results) {
        for (const std::string& name : names_) {
            std::size_t occurrence_index = 0;
            for (auto& instance : groups_.at(name).instances) {
                results.names.push_back(make_unique_name(name, occurrence_index++));
                results.benchmarks[results.names.back()] = std::move(instance.second);
            }
            groups_.erase(name);
        }
    }

private:
    struct Group {
        int restart_count = 0;
        std::map<std::pair<int, int>, Samples> instances;
    };
    std::vector<std::string> names_;
    std::map<std::string, Group> groups_;
};

}  // namespace

void Samples::append_samples(const Samples& other) {
    wall_seconds.append_range(other.wall_seconds);
    cpu_seconds.append_range(other.cpu_seconds);
    for (const auto& [name, values] : other.counters) {
        counters[name].append_range(values);
    }
    image_hashes.insert_range(other.image_hashes);
}

std::string make_unique_name(const std::string& name, std::size_t occurrence_index) {
    return occurrence_index == 0 ? name : std::format("{} #{}", name, occurrence_index + 1);
}

bool has_name_option(std::string_view name, std::string_view option) {
    const std::size_t offset = name.rfind('/' + std::string(option));
    if (offset == std::string_view::npos) {
        return false;
    }
    const std::string_view rest = name.substr(offset + 1 + option.size());
    return rest.empty() || rest[0] == '/' || rest.starts_with(" #");
}

std::string read_results_text(const std::filesystem::path& file) {
    const auto input = decompress(std::make_unique<const InputFile>(file));
    if (input->size() > max_results_bytes) {
        input->fail("it is over 1 GiB, too large for benchmark results");
    }
    return input->excerpt(0, input->size());
}

Results parse_results(std::string_view text, const std::string& source) {
    Results results;
    RunCollector collector;
    bool is_in_benchmarks = false;
    // Each run is discarded once it is collected, so the document is never in memory.
    const auto collect_run = [&](int depth, Json::parse_event_t event, const Json& value) {
        if (depth == 1 && event == Json::parse_event_t::key) {
            is_in_benchmarks = value == "benchmarks";
        } else if (is_in_benchmarks && depth == 2 && event == Json::parse_event_t::object_end) {
            collector.add_run(value);
            return false;
        }
        return true;
    };
    try {
        const Json file = Json::parse(replace_non_finite_numbers(strip_banners(text)), collect_run);
        if (!file.at("benchmarks").get_ref<const Json::array_t&>().empty()) {
            throw Error(source + ": an element of \"benchmarks\" is not an object");
        }
        if (file.contains("context")) {
            results.machine = parse_machine(file["context"]);
            results.commit = file["context"].value("commit", "");
        }
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        throw Error(std::format("{}: not the JSON that --benchmark_out=FILE writes: {}", source,
                                sanitize_line(reason.substr(reason.find(' ') + 1, 200))));
    }
    collector.move_into(results);
    if (results.names.empty()) {
        throw Error(source + ": it contains no benchmarks");
    }
    return results;
}

std::string describe_machine(const Machine& machine) {
    std::string text = std::format("{}{}{} CPUs", machine.cpu_model,
                                   machine.cpu_model.empty() ? "" : ", ", machine.cpu_count);
    if (!machine.isa.empty()) {
        text += ", " + machine.isa;
    }
    if (!machine.caches.empty()) {
        text += std::format(", caches {} KiB", machine.caches);
    }
    return text;
}

}  // namespace sunlit::bench
