// The library that `compare` preloads into a Google Benchmark program.
//
// Google Benchmark reads the calling thread's CPU clock around the timed region. This library makes
// that clock cover the process tree, so that the reported `cpu_time` includes worker threads and
// child processes but still excludes set-up and PauseTiming. It uses only the C library.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "apps/perf/preload/protocol.hpp"

namespace sunlit::bench::preload {
namespace {

using Nanoseconds = std::int64_t;
constexpr Nanoseconds second = 1'000'000'000;

int (*next_clock_gettime)(clockid_t, timespec*) = nullptr;
bool is_threaded = false;

int call_clock_gettime(clockid_t clock, timespec* time) {
    return next_clock_gettime != nullptr
               ? next_clock_gettime(clock, time)
               : static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}

/// 0 if the clock's thread or process no longer exists.
Nanoseconds read_clock(clockid_t clock) {
    timespec time{};
    call_clock_gettime(clock, &time);
    return time.tv_sec * second + time.tv_nsec;
}

Nanoseconds read_descendants(pid_t process);

/// The CPU time of a live child, of the children that it has reaped, and of its live descendants.
Nanoseconds read_child(pid_t child) {
    clockid_t clock = 0;
    if (clock_getcpuclockid(child, &clock) != 0) {
        return 0;
    }
    char text[1024] = {};
    std::snprintf(text, sizeof text, "/proc/%d/stat", child);
    const int file = open(text, O_RDONLY | O_CLOEXEC);
    const char* field = read(file, text, sizeof text - 1) > 0 ? std::strrchr(text, ')') : nullptr;
    close(file);
    // After the command name, the 14th and 15th fields are cutime and cstime.
    Nanoseconds reaped_ticks = 0;
    for (int index = 1; field != nullptr && index <= 15; ++index) {
        field = std::strchr(field + 1, ' ');
        reaped_ticks += field != nullptr && index >= 14 ? std::strtoll(field, nullptr, 10) : 0;
    }
    return read_clock(clock) + reaped_ticks * second / sysconf(_SC_CLK_TCK) +
           read_descendants(child);
}

Nanoseconds read_descendants(pid_t process) {
    char path[320];
    std::snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR* const threads = opendir(path);
    if (threads == nullptr) {
        return 0;
    }
    Nanoseconds total = 0;
    while (const dirent* thread = readdir(threads)) {
        std::snprintf(path, sizeof path, "/proc/%d/task/%s/children", process, thread->d_name);
        if (std::FILE* const children = std::fopen(path, "re")) {
            for (char word[16]; std::fscanf(children, "%15s", word) == 1;) {
                total += read_child(static_cast<pid_t>(std::strtol(word, nullptr, 10)));
            }
            std::fclose(children);
        }
    }
    closedir(threads);
    return total;
}

Nanoseconds read_process_tree() {
    rusage reaped{};
    getrusage(RUSAGE_CHILDREN, &reaped);
    siginfo_t state{};
    const bool has_children = waitid(P_ALL, 0, &state, WEXITED | WNOHANG | WNOWAIT) == 0;
    return (has_children ? read_descendants(getpid()) : 0) +
           (reaped.ru_utime.tv_sec + reaped.ru_stime.tv_sec) * second +
           (reaped.ru_utime.tv_usec + reaped.ru_stime.tv_usec) * 1000 +
           read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

/// A thread of a `Threads(n)` benchmark. It reports its own time, which the main thread's clock
/// must therefore exclude. Such threads outlive the main thread's timed region.
struct TimedThread {
    std::atomic<clockid_t> clock;
    Nanoseconds start;
};
constexpr unsigned max_timed_thread_count = 4096;
TimedThread timed_threads[max_timed_thread_count];
std::atomic<unsigned> timed_thread_count;

void register_timed_thread() {
    thread_local bool is_registered = false;
    clockid_t clock = 0;
    if (!is_registered && pthread_getcpuclockid(pthread_self(), &clock) == 0) {
        is_registered = true;
        TimedThread& thread = timed_threads[timed_thread_count++ % max_timed_thread_count];
        thread.start = read_clock(clock);
        thread.clock = clock;
    }
}

Nanoseconds read_timed_threads() {
    Nanoseconds total = 0;
    for (unsigned index = 0; index < timed_thread_count && index < max_timed_thread_count;
         ++index) {
        TimedThread& thread = timed_threads[index];
        if (const Nanoseconds now = thread.clock != 0 ? read_clock(thread.clock) : 0; now > 0) {
            total += now - thread.start;
        } else {
            thread.clock = 0;
        }
    }
    return total;
}

void write_event(char event) {
    if (const char* const path = std::getenv(event_file_variable)) {
        const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        [[maybe_unused]] const ssize_t written_count = write(file, &event, 1);
        close(file);
    }
}

struct Snapshot {
    pid_t thread = 0;
    long blocking_count = 0;
    Nanoseconds tree_time = 0;
    Nanoseconds thread_time = 0;
};

Snapshot take_snapshot() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return {gettid(), usage.ru_nvcsw, read_process_tree(), read_clock(CLOCK_THREAD_CPUTIME_ID)};
}

std::atomic_flag has_read_clock;
Snapshot first_snapshot;

[[gnu::constructor]] void initialize_library() {
    next_clock_gettime =
        reinterpret_cast<decltype(next_clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
    is_threaded = std::getenv(threaded_variable) != nullptr;
}

[[gnu::destructor]] void report_concurrency() {
    if (!has_read_clock.test()) {
        return;
    }
    const Snapshot last = take_snapshot();
    const Nanoseconds thread_time = last.thread_time - first_snapshot.thread_time;
    const Nanoseconds other_time = last.tree_time - first_snapshot.tree_time - thread_time;
    if (last.thread != first_snapshot.thread || other_time > thread_time / 500) {
        write_event(parallel_event);
    } else {
        write_event(last.blocking_count > first_snapshot.blocking_count ? blocking_event
                                                                        : serial_event);
    }
}

int read_extended_clock(clockid_t clock, timespec* time) {
    const bool is_thread_clock = clock == CLOCK_THREAD_CPUTIME_ID;
    if (is_thread_clock ? gettid() != getpid() : clock != CLOCK_PROCESS_CPUTIME_ID) {
        if (is_thread_clock && is_threaded) {
            register_timed_thread();
        }
        return call_clock_gettime(clock, time);
    }
    const int saved_errno = errno;
    if (!has_read_clock.test_and_set()) {
        write_event(clock_read_event);
        first_snapshot = take_snapshot();
    }
    const Nanoseconds total = read_process_tree() - (is_thread_clock ? read_timed_threads() : 0);
    *time = {total / second, total % second};
    errno = saved_errno;
    return 0;
}

}  // namespace
}  // namespace sunlit::bench::preload

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    return sunlit::bench::preload::read_extended_clock(clock, time);
}

/// From release 1.9.3, Google Benchmark re-executes argv[0] to disable ASLR, unless a query says
/// that it is disabled. `compare` needs ASLR, to average over memory layouts.
extern "C" int personality(unsigned long persona) noexcept {
    const auto previous = static_cast<int>(syscall(SYS_personality, persona));
    return static_cast<unsigned>(persona) == 0xffffffff ? previous | ADDR_NO_RANDOMIZE : previous;
}

/// A program that re-executes argv[0] for another reason stays in its fresh copy.
extern "C" int execv(const char* path, char* const arguments[]) noexcept {
    const bool is_self = std::strcmp(path, program_invocation_name) == 0;
    return execve(is_self ? "/proc/self/exe" : path, arguments, environ);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
