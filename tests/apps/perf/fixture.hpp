// Synthetic results and programs, whose times do not depend on the machine.
#pragma once

#include <format>

#include "tests/apps/command.hpp"

namespace sunlit::test {

/// One benchmark in Google Benchmark's format, whose repetitions are within 0.2% of `milliseconds`.
inline nlohmann::json make_results(double milliseconds, int repetition_count = 10,
                                   const std::string& name = "frame") {
    nlohmann::json file{{"context", {{"num_cpus", 4}, {"mhz_per_cpu", 3000}}}};
    for (int index = 0; index < repetition_count; ++index) {
        const double time = milliseconds * (1 + 0.001 * (index % 5 - 2));
        file["benchmarks"].push_back({{"name", name},
                                      {"run_name", name},
                                      {"repetition_index", index},
                                      {"real_time", time},
                                      {"cpu_time", time},
                                      {"time_unit", "ms"},
                                      {"rate", 1 / time},
                                      {"boxes", 100},
                                      {"label", "picture:aa"}});
    }
    return file;
}

/// `file` with these members set in each of its runs.
inline nlohmann::json update_runs(nlohmann::json file, const nlohmann::json& members) {
    for (nlohmann::json& run : file["benchmarks"]) {
        run.update(members);
    }
    return file;
}

inline nlohmann::json merge_results(nlohmann::json file, const nlohmann::json& other) {
    for (const nlohmann::json& run : other["benchmarks"]) {
        file["benchmarks"].push_back(run);
    }
    return file;
}

inline void expect_outcome(const Outcome& outcome, int code, const std::string& text) {
    EXPECT_EQ(outcome.code, code) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(text));
}

class PerfCommand : public Command {
protected:
    void write_script(const std::string& name, const std::string& body) {
        permissions(directory.write(name, "#!/bin/sh\n" + body), std::filesystem::perms::owner_all);
    }

    /// A program with one benchmark, which runs `action` when it is to be timed.
    void write_program(const std::string& name, const std::string& action,
                       const std::string& benchmark = "frame") {
        write_script(
            name, std::format("case $1 in --help) ;; --benchmark_list*) echo '{}' ;; *) {};; esac",
                              benchmark, action));
    }

    /// The action that reports these milliseconds.
    static std::string make_report_action(double wall, double cpu,
                                          const std::string& benchmark = "frame") {
        const nlohmann::json file =
            update_runs(make_results(1, 1, benchmark), {{"real_time", wall}, {"cpu_time", cpu}});
        return "echo '" + file.dump() + "' >&3";
    }

    /// Each benchmark's verdict in out.json, as "name: verdict".
    std::vector<std::string> read_verdicts() {
        std::vector<std::string> verdicts;
        for (const nlohmann::json& row :
             read_json("out.json").value("benchmarks", nlohmann::json())) {
            verdicts.push_back(row["name"].get<std::string>() + ": " +
                               row["verdict"].get<std::string>());
        }
        return verdicts;
    }
};

}  // namespace sunlit::test
