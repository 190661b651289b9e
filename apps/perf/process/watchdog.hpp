// Cleaning up after this process, however it ends.
//
// A signal ends sunlit without running destructors. A watchdog process, forked on first use, then
// kills the process groups and removes the directories that are still registered.
#pragma once

#include <sys/types.h>

#include <filesystem>

namespace sunlit::bench {

/// Forks the watchdog, unless it is running.
void start_watchdog();

/// These two need a running watchdog.
void register_process_group(pid_t group);
void unregister_process_group(pid_t group);

/// Removes a directory tree when this object is destroyed or the process ends.
class DirectoryGuard {
public:
    explicit DirectoryGuard(std::filesystem::path directory);
    DirectoryGuard(const DirectoryGuard&) = delete;
    DirectoryGuard& operator=(const DirectoryGuard&) = delete;
    ~DirectoryGuard();

    [[nodiscard]] const std::filesystem::path& get_path() const { return directory_; }

private:
    std::filesystem::path directory_;
    char* slot_ = nullptr;
};

}  // namespace sunlit::bench
