#include "apps/perf/process/watchdog.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <format>
#include <sunlit/error.hpp>

namespace sunlit::bench {
namespace {

/// In memory that is shared with the watchdog. Zero marks a free slot.
struct CleanupRegistry {
    std::array<pid_t, 16> process_groups;
    std::array<std::array<char, PATH_MAX>, 4> directories;
};

/// Set by `start_watchdog`.
CleanupRegistry* cleanup_registry = nullptr;

/// Waits for the end of `pipe`, which only the parent's exit causes.
[[noreturn]] void run_watchdog(int pipe, const CleanupRegistry& registry) {
    setsid();
    dup2(pipe, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    for (char byte = 0; read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;) {
    }
    for (const pid_t group : registry.process_groups) {
        if (group != 0) {
            kill(-group, SIGKILL);
        }
    }
    for (const auto& directory : registry.directories) {
        // A killed build may still create a file during the first attempt.
        std::error_code error;
        for (int attempt = 0; directory[0] != 0 && attempt < 3; ++attempt) {
            std::filesystem::remove_all(directory.data(), error);
        }
    }
    _exit(0);
}

class Watchdog {
public:
    Watchdog() {
        void* const memory = mmap(nullptr, sizeof(CleanupRegistry), PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (memory != MAP_FAILED && pipe2(pipe_.data(), O_CLOEXEC) == 0) {
            process_id_ = fork();
        }
        if (process_id_ < 0) {
            throw Error(std::format("cannot start a process: {}", std::strerror(errno)));
        }
        cleanup_registry = static_cast<CleanupRegistry*>(memory);
        if (process_id_ == 0) {
            run_watchdog(pipe_[0], *cleanup_registry);
        }
        close(pipe_[0]);
    }
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog() {
        close(pipe_[1]);
        waitpid(process_id_, nullptr, 0);
    }

private:
    std::array<int, 2> pipe_{};
    pid_t process_id_ = -1;
};

}  // namespace

void start_watchdog() { static const Watchdog watchdog; }

void register_process_group(pid_t group) {
    auto& groups = cleanup_registry->process_groups;
    groups.at(std::ranges::find(groups, 0) - groups.begin()) = group;
}

void unregister_process_group(pid_t group) {
    std::ranges::replace(cleanup_registry->process_groups, group, 0);
}

DirectoryGuard::DirectoryGuard(std::filesystem::path directory) : directory_(std::move(directory)) {
    start_watchdog();
    auto& slots = cleanup_registry->directories;
    const auto free_slot = std::ranges::find(slots, 0, [](const auto& slot) { return slot[0]; });
    slot_ = slots.at(free_slot - slots.begin()).data();
    // The first byte is written last, so that the slot never names a prefix of the path.
    if (const std::string& path = directory_.native(); path.size() < PATH_MAX) {
        std::copy_n(path.c_str() + 1, path.size(), slot_ + 1);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        slot_[0] = path[0];
    }
}

DirectoryGuard::~DirectoryGuard() {
    std::error_code ignored;
    std::filesystem::remove_all(directory_, ignored);
    slot_[0] = 0;
}

}  // namespace sunlit::bench
