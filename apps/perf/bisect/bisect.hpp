// Finding the first commit that is slower than a good one.
#pragma once

#include <string>
#include <vector>

#include "apps/perf/bisect/revisions.hpp"

namespace sunlit::bench {

struct Bisection {
    /// The earliest commit that was measured to be slower; empty if BAD itself is undecided.
    std::optional<Commit> first_slower;
    /// Its comparison with GOOD, or else BAD's.
    Comparison comparison;
    /// Commits that did not build, failed or were undecided, each with the reason.
    std::vector<std::pair<Commit, std::string>> skipped;
    /// The skipped commits that may be the first slower one instead.
    std::vector<Commit> alternatives;

    [[nodiscard]] bool is_conclusive() const { return first_slower && alternatives.empty(); }
};

/// Throws Error if `good` or `bad` does not build or run, or if `bad` is not slower.
Bisection bisect_commits(const std::string& good, const std::string& bad, const BuildOptions& build,
                         CompareOptions options);

/// The last line is the hash of the first slower commit, if there is one.
std::string format_text(const Bisection& bisection);

}  // namespace sunlit::bench
