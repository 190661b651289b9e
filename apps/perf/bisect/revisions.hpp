// Building git revisions outside the working tree, and comparing their programs.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <string>

#include "apps/perf/compare/comparison.hpp"
#include "apps/perf/process/git.hpp"
#include "apps/perf/process/watchdog.hpp"

namespace sunlit::bench {

/// Both are relative to the current directory's counterpart in a checkout.
struct BuildOptions {
    /// A shell command.
    std::string command;
    std::string program;
    /// Receives a line about each step.
    std::function<void(const std::string&)> report_progress;
};

/// Two temporary worktrees of the current directory's repository, one for each side. Their paths
/// have equal lengths, so that file names compiled into a program do not move its code.
class RevisionBuilder {
public:
    explicit RevisionBuilder(BuildOptions options);

    /// Checks out and builds `commit` as side 0 (BASE) or 1 (NEW), incrementally after the side's
    /// previous build. Throws Error if the build fails.
    void build_side(int side, const Commit& commit);

    /// Compares the benchmarks of the two programs; if they have none, times them as commands.
    Comparison compare_sides(const CompareOptions& options);

private:
    [[nodiscard]] std::filesystem::path get_worktree(int side) const;
    [[nodiscard]] std::filesystem::path get_program(int side) const;

    BuildOptions options_;
    /// The current directory, relative to the top of the repository.
    std::filesystem::path prefix_;
    DirectoryGuard root_;
    /// What git keeps about each worktree inside the repository.
    std::list<DirectoryGuard> metadata_;
    std::array<std::string, 2> commits_;
    std::optional<bool> has_benchmarks_;
};

Comparison compare_revisions(const std::string& base, const std::string& changed,
                             const BuildOptions& build, const CompareOptions& options);

}  // namespace sunlit::bench
