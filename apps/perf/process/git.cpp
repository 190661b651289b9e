#include "apps/perf/process/git.hpp"

#include <format>
#include <sstream>
#include <sunlit/error.hpp>

#include "apps/perf/process/process.hpp"
#include "apps/perf/report/text.hpp"

namespace sunlit::bench {
namespace {

std::string run_git_process(ProcessOptions options) {
    const std::string subcommand = options.arguments[0];
    options.arguments.insert(options.arguments.begin(), {"git", "-c", "core.hooksPath=/dev/null"});
    Process git(options);
    git.wait_until();
    if (const std::string failure = git.describe_failure(); !failure.empty()) {
        throw Error(std::format("git {} {}", subcommand, failure));
    }
    std::string output = git.read_output();
    output.erase(output.find_last_not_of('\n') + 1);
    return output;
}

}  // namespace

std::string run_git(std::vector<std::string> arguments) {
    return run_git_process({.arguments = std::move(arguments)});
}

std::string run_git_in_worktree(const std::filesystem::path& worktree,
                                std::vector<std::string> arguments) {
    return run_git_process(make_worktree_options(worktree, std::move(arguments)));
}

ProcessOptions make_worktree_options(const std::filesystem::path& directory,
                                     std::vector<std::string> arguments) {
    ProcessOptions options{.arguments = std::move(arguments), .directory = directory};
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}) {
        options.environment[name] = "";
    }
    return options;
}

Commit resolve_commit(const std::string& revision) {
    std::istringstream output;
    try {
        output.str(run_git({"show", "--no-patch", "--no-show-signature", "--format=%H %ct %s",
                            "--end-of-options", revision + "^{commit}", "--"}));
    } catch (const Error& error) {
        throw Error(std::format("cannot find commit '{}': {}", revision, error.what()));
    }
    Commit commit;
    output >> commit.hash >> commit.time >> std::ws;
    std::getline(output, commit.subject);
    return commit;
}

std::string describe_commit(const Commit& commit) {
    return std::format("{} ({})", abbreviate_commit(commit.hash), sanitize_line(commit.subject));
}

}  // namespace sunlit::bench
