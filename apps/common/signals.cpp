#include "apps/common/signals.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <exception>
#include <sunlit/error.hpp>
#include <system_error>
#include <thread>

#include "apps/common/exit_code.hpp"
#include "core/io/file/atomic_file.hpp"

namespace sunlit::app {
namespace {

sem_t signal_arrived;
std::atomic<int> arrived_signal;

/// A handler may not take locks, so it only wakes a thread that may.
void note_signal(int number) {
    arrived_signal = number;
    sem_post(&signal_arrived);
}

void exit_when_signalled() {
    while (sem_wait(&signal_arrived) != 0) {
    }
    abandon_output_files();
    if (isatty(STDERR_FILENO) != 0) {
        // Leaves the line of the progress bar.
        [[maybe_unused]] const auto written = write(STDERR_FILENO, "\n", 1);
    }
    _exit(128 + arrived_signal);
}

std::terminate_handler default_terminate_handler = nullptr;

/// It allocates nothing.
[[noreturn]] void exit_with_error(std::string_view line) {
    // A second thread that fails blocks here, so one line is printed.
    abandon_output_files();
    [[maybe_unused]] const auto written = write(STDERR_FILENO, line.data(), line.size());
    _exit(exit_bad_input);
}

void exit_if_resources_exhausted() {
    try {
        if (std::current_exception() != nullptr) {
            throw;
        }
    } catch (const std::bad_alloc&) {
        exit_with_error(
            "error: out of memory; try a smaller input or --resolution, or fewer --threads\n");
    } catch (const std::exception& error) {
        if (std::string_view(error.what()).contains("pthread_create")) {
            exit_with_error(
                "error: cannot start a thread: out of memory, or at the process limit; try fewer "
                "--threads\n");
        }
    }
    default_terminate_handler();
}

}  // namespace

void exit_cleanly_on_signals() {
    default_terminate_handler = std::set_terminate(exit_if_resources_exhausted);
    sem_init(&signal_arrived, 0, 0);
    try {
        std::thread(exit_when_signalled).detach();
    } catch (const std::system_error&) {
        throw Error("cannot start a thread: out of memory, or at the process limit");
    }
    std::signal(SIGINT, note_signal);
    std::signal(SIGTERM, note_signal);
    if (std::signal(SIGHUP, note_signal) == SIG_IGN) {
        std::signal(SIGHUP, SIG_IGN);  // Under nohup.
    }
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace sunlit::app
