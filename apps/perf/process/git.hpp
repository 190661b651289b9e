// Running git.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace sunlit::bench {

struct ProcessOptions;

/// Runs git in the current directory, and returns its output without the final newline.
/// Throws Error if it fails.
std::string run_git(std::vector<std::string> arguments);

/// The same in a worktree, whatever repository the environment names.
std::string run_git_in_worktree(const std::filesystem::path& worktree,
                                std::vector<std::string> arguments);

/// Runs `arguments` in `directory`, without the variables through which a git hook or the user
/// points git at a repository or an index.
ProcessOptions make_worktree_options(const std::filesystem::path& directory,
                                     std::vector<std::string> arguments);

struct Commit {
    std::string hash;
    std::string subject;
    /// The committer date, in seconds since 1970.
    std::int64_t time = 0;
};

/// Throws Error if `revision` is not a commit of the current directory's repository.
Commit resolve_commit(const std::string& revision);

/// The abbreviated hash and the subject.
std::string describe_commit(const Commit& commit);

}  // namespace sunlit::bench
