#include "apps/perf/bisect/revisions.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <format>
#include <sstream>
#include <sunlit/error.hpp>

#include "apps/perf/compare/benchmark_program.hpp"
#include "apps/perf/compare/compare.hpp"
#include "apps/perf/report/text.hpp"

namespace sunlit::bench {
namespace {

std::filesystem::path create_temporary_directory() {
    std::string path = absolute(std::filesystem::temp_directory_path() / "sunlit-XXXXXX");
    if (mkdtemp(path.data()) == nullptr) {
        throw Error(std::format("cannot create {}: {}", path, std::strerror(errno)));
    }
    return path;
}

/// The first line that reports an error, which is a compiler's cause and not a build tool's
/// summary.
std::string find_first_error(const std::string& log) {
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        if (line.contains("error:") || line.contains("Error ")) {
            return sanitize_line(line.substr(0, 200));
        }
    }
    return {};
}

}  // namespace

RevisionBuilder::RevisionBuilder(BuildOptions options)
    : options_(std::move(options)),
      prefix_(run_git({"rev-parse", "--show-prefix"})),
      root_(create_temporary_directory()) {
    const std::filesystem::path program = (prefix_ / options_.program).lexically_normal();
    if (program.is_absolute() || program.empty() || *program.begin() == "..") {
        throw Error(std::format(
            "--program = '{}' is outside the repository; each revision is built in a checkout of "
            "its own, so give a relative path such as build/benchmarks",
            options_.program));
    }
}

std::filesystem::path RevisionBuilder::get_worktree(int side) const {
    return root_.get_path() / (side == 0 ? "old" : "new");
}

std::filesystem::path RevisionBuilder::get_program(int side) const {
    return (get_worktree(side) / prefix_ / options_.program).lexically_normal();
}

void RevisionBuilder::build_side(int side, const Commit& commit) {
    options_.report_progress("building " + describe_commit(commit));
    const std::filesystem::path worktree = get_worktree(side);
    if (commits_.at(side).empty()) {
        run_git({"worktree", "add", "--quiet", "--detach", "--no-checkout", worktree, commit.hash});
        metadata_.emplace_back(run_git_in_worktree(worktree, {"rev-parse", "--absolute-git-dir"}));
    } else if (std::error_code ignored; weakly_canonical(get_program(side).parent_path(), ignored)
                                            .native()
                                            .starts_with(canonical(worktree).native())) {
        // A build that succeeds without producing the program must not leave the previous one.
        remove(get_program(side), ignored);
    }
    commits_.at(side) = commit.hash;
    run_git_in_worktree(worktree, {"checkout", "--quiet", "--force", "--detach", commit.hash});
    Process build(make_worktree_options(worktree / prefix_, {"/bin/sh", "-c", options_.command}));
    build.wait_until();
    if (const std::string failure = build.describe_failure(); !failure.empty()) {
        const std::string error = find_first_error(build.read_output() + build.read_errors());
        throw Error(std::format("the build of {} {}{}", abbreviate_commit(commit.hash), failure,
                                failure.contains(error) ? "" : "; " + error));
    }
    if (access(get_program(side).c_str(), X_OK) != 0 || !is_regular_file(get_program(side))) {
        throw Error(std::format("the build of {} left no executable at {}",
                                abbreviate_commit(commit.hash), options_.program));
    }
}

Comparison RevisionBuilder::compare_sides(const CompareOptions& options) {
    if (!has_benchmarks_) {
        has_benchmarks_ = is_benchmark_program(get_program(0), options);
    }
    const auto make_command = [&](int side) {
        ProcessOptions command{.arguments = {get_program(side)}};
        command.arguments.append_range(options.arguments);
        return command;
    };
    Comparison comparison =
        *has_benchmarks_
            ? compare_programs(get_program(0), get_program(1), options)
            : compare_commands(options_.program, make_command(0), make_command(1), options);
    comparison.base_commit = commits_[0];
    comparison.new_commit = commits_[1];
    return comparison;
}

Comparison compare_revisions(const std::string& base, const std::string& changed,
                             const BuildOptions& build, const CompareOptions& options) {
    const Commit base_commit = resolve_commit(base);
    const Commit new_commit = resolve_commit(changed);
    RevisionBuilder builder(build);
    builder.build_side(0, base_commit);
    builder.build_side(1, new_commit);
    return builder.compare_sides(options);
}

}  // namespace sunlit::bench
