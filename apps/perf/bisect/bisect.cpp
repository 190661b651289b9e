#include "apps/perf/bisect/bisect.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <sstream>
#include <sunlit/error.hpp>

#include "apps/perf/compare/comparison_report.hpp"
#include "apps/perf/report/text.hpp"
#include "core/base/text.hpp"

namespace sunlit::bench {
namespace {

/// The ancestors of `bad` that are no ancestor of a good commit; the most even split comes first.
std::vector<std::string> list_candidates(const Commit& bad, const std::vector<std::string>& good) {
    std::vector<std::string> arguments{"rev-list", "--bisect-all", bad.hash, "--not"};
    arguments.append_range(good);
    std::istringstream lines(run_git(arguments));
    std::vector<std::string> hashes;
    for (std::string line; std::getline(lines, line);) {
        hashes.push_back(line.substr(0, line.find(' ')));
    }
    std::erase(hashes, bad.hash);
    return hashes;
}

/// A slowdown if there is one, since it decides the commit; else the most severe verdict.
const BenchmarkComparison& find_decisive_benchmark(const Comparison& comparison) {
    return *std::ranges::max_element(
        comparison.benchmarks, {}, [](const BenchmarkComparison& benchmark) {
            return std::pair(benchmark.verdict == Verdict::slower, benchmark.verdict);
        });
}

std::string describe_benchmark(const BenchmarkComparison& benchmark) {
    return sanitize_line(benchmark.name + ": " + describe_verdict(benchmark));
}

NamePattern make_slower_filter(const Comparison& comparison) {
    std::vector<std::string> patterns;
    for (const BenchmarkComparison& benchmark : comparison.benchmarks) {
        if (benchmark.verdict == Verdict::slower) {
            patterns.push_back(make_exact_pattern(benchmark.name));
            // The program knows the second benchmark of a name without its " #2".
            if (const std::size_t suffix = benchmark.name.rfind(" #");
                suffix != std::string::npos) {
                patterns.push_back(make_exact_pattern(benchmark.name.substr(0, suffix)));
            }
        }
    }
    return NamePattern(join(patterns, "|"));
}

/// Builds `commit` and compares it with GOOD. Any obstacle becomes a failed benchmark.
Comparison test_commit(RevisionBuilder& builder, const Commit& commit,
                       const CompareOptions& options) {
    try {
        builder.build_side(1, commit);
        return builder.compare_sides(options);
    } catch (const Error& error) {
        return {.benchmarks = {{.verdict = Verdict::failed, .note = error.what()}}};
    }
}

}  // namespace

Bisection bisect_commits(const std::string& good, const std::string& bad, const BuildOptions& build,
                         CompareOptions options) {
    const Commit good_commit = resolve_commit(good);
    Commit bad_commit = resolve_commit(bad);
    if (good_commit.hash == bad_commit.hash ||
        !run_git({"rev-list", "--max-count=1", good_commit.hash, "--not", bad_commit.hash})
             .empty()) {
        throw Error(std::format("GOOD = '{}' is not an ancestor of BAD = '{}'", good, bad));
    }
    options.allow_new_images = true;
    RevisionBuilder builder(build);
    builder.build_side(0, good_commit);
    builder.build_side(1, bad_commit);
    Bisection bisection{.comparison = builder.compare_sides(options)};
    const BenchmarkComparison overall = find_decisive_benchmark(bisection.comparison);
    if (overall.verdict == Verdict::undecided) {
        return bisection;
    }
    if (overall.verdict != Verdict::slower) {
        throw Error(std::format("BAD = '{}' is not slower than GOOD = '{}': {}", bad, good,
                                describe_benchmark(overall)));
    }
    build.report_progress(describe_benchmark(overall));
    options.filter = make_slower_filter(bisection.comparison);
    options.fail_fast = true;

    std::vector<std::string> good_hashes{good_commit.hash};
    std::set<std::string> skipped_hashes;
    while (true) {
        const std::vector<std::string> candidates = list_candidates(bad_commit, good_hashes);
        const auto next = std::ranges::find_if(
            candidates, [&](const std::string& hash) { return !skipped_hashes.contains(hash); });
        if (next == candidates.end()) {
            bisection.first_slower = bad_commit;
            std::ranges::transform(candidates, std::back_inserter(bisection.alternatives),
                                   resolve_commit);
            return bisection;
        }
        const Commit commit = resolve_commit(*next);
        Comparison comparison = test_commit(builder, commit, options);
        const BenchmarkComparison decisive = find_decisive_benchmark(comparison);
        const std::string result =
            decisive.name.empty() ? decisive.note : describe_benchmark(decisive);
        build.report_progress(result);
        if (decisive.verdict == Verdict::slower) {
            bad_commit = commit;
            bisection.comparison = std::move(comparison);
        } else if (decisive.verdict <= Verdict::faster) {
            good_hashes.push_back(commit.hash);
        } else {
            skipped_hashes.insert(commit.hash);
            bisection.skipped.emplace_back(commit, result);
        }
    }
}

std::string format_text(const Bisection& bisection) {
    std::string text = format_text(bisection.comparison) + '\n';
    if (!bisection.first_slower) {
        return text + "whether BAD is slower than GOOD is undecided, so nothing was bisected\n";
    }
    for (const auto& [commit, reason] : bisection.skipped) {
        text += std::format("skipped {}: {}\n", describe_commit(commit), sanitize_line(reason));
    }
    for (const Commit& commit : bisection.alternatives) {
        text += std::format("the slowdown may instead begin at {}\n", describe_commit(commit));
    }
    return text +
           std::format("the first {} is {}\n{}\n",
                       bisection.is_conclusive() ? "slower commit" : "commit measured slower",
                       describe_commit(*bisection.first_slower), bisection.first_slower->hash);
}

}  // namespace sunlit::bench
