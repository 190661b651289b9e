#include "apps/perf/process/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <format>
#include <fstream>
#include <sunlit/error.hpp>

#include "apps/perf/preload/protocol.hpp"
#include "apps/perf/process/machine.hpp"
#include "apps/perf/process/watchdog.hpp"
#include "apps/perf/report/text.hpp"

namespace sunlit::bench {
namespace {

/// A child that prints without end must not exhaust this process's memory.
constexpr off_t max_captured_bytes = 64 << 20;
/// Copying more would take longer than a benchmark does.
constexpr ssize_t max_copied_bytes = 64 << 20;
constexpr int exit_cannot_execute = 127;

[[noreturn]] void throw_system_error(std::string_view action) {
    throw Error(std::format("cannot {}: {}", action, std::strerror(errno)));
}

/// A path that is valid in every descendant, even one that closes inherited descriptors.
std::string get_descriptor_path(int descriptor) {
    return std::format("/proc/{}/fd/{}", getpid(), descriptor);
}

std::string create_preload_library() {
    const std::string_view image = preload::get_library_image();
    const int file = memfd_create("sunlit-preload", MFD_CLOEXEC);
    if (file < 0 || write(file, image.data(), image.size()) != std::ssize(image)) {
        throw_system_error("create the preload library in memory");
    }
    return get_descriptor_path(file);
}

std::vector<std::string> make_environment(const ProcessOptions& options, int event_descriptor) {
    std::map<std::string, std::string> changes = options.environment;
    if (options.preload_library) {
        static const std::string library = create_preload_library();
        const auto prepend = [&](const char* name, const std::string& value) {
            const char* const inherited = std::getenv(name);
            changes[name] = inherited != nullptr ? value + ':' + inherited : value;
        };
        prepend("LD_PRELOAD", library);
        prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
        changes[preload::event_file_variable] = get_descriptor_path(event_descriptor);
    }
    std::vector<std::string> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!changes.contains({*entry, std::strcspn(*entry, "=")})) {
            environment.emplace_back(*entry);
        }
    }
    for (const auto& [name, value] : changes) {
        if (!value.empty()) {
            environment.push_back(std::format("{}={}", name, value));
        }
    }
    return environment;
}

std::vector<char*> make_pointer_array(const std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    std::ranges::transform(strings, pointers.begin(),
                           [](const std::string& text) { return const_cast<char*>(text.c_str()); });
    return pointers;
}

bool pin_to_cpu(int cpu) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    return sched_setaffinity(0, sizeof cpus, &cpus) == 0;
}

/// Runs in the child, between fork and exec. `outputs` become its descriptors 1, 2 and 3.
[[noreturn]] void execute_child(const ProcessOptions& options, char* const* arguments,
                                char* const* environment, std::array<int, 3> outputs) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_DFL);
    const int null_device = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(null_device, STDIN_FILENO);
    outputs[0] = options.discard_output ? null_device : outputs[0];
    for (int descriptor = 1; descriptor <= 3; ++descriptor) {
        dup2(outputs[descriptor - 1], descriptor);
        fcntl(descriptor, F_SETFD, 0);
    }
    if ((!options.cpu || pin_to_cpu(*options.cpu)) &&
        (options.directory.empty() || chdir(options.directory.c_str()) == 0)) {
        if (options.run_from_copy) {
            const int copy = memfd_create("benchmark", MFD_CLOEXEC);
            const int original = open(arguments[0], O_RDONLY | O_CLOEXEC);
            const ssize_t byte_count = sendfile(copy, original, nullptr, max_copied_bytes);
            if (byte_count > 0 && byte_count < max_copied_bytes) {
                fexecve(copy, arguments, environment);
            }
        } else {
            execvpe(arguments[0], arguments, environment);
        }
    }
    dprintf(STDERR_FILENO, "cannot execute %s: %m\n", arguments[0]);
    _exit(exit_cannot_execute);
}

}  // namespace

Deadline make_deadline(double seconds_from_now) {
    return Deadline::clock::now() + std::chrono::duration_cast<Deadline::duration>(
                                        std::chrono::duration<double>(seconds_from_now));
}

Process::Process(const ProcessOptions& options) {
    const std::vector<std::string> environment = make_environment(options, fileno(events_.get()));
    const std::vector<char*> environment_pointers = make_pointer_array(environment);
    const std::vector<char*> argument_pointers = make_pointer_array(options.arguments);
    start_watchdog();
    // Orphaned descendants become this process's children, so that their CPU time is counted.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::signal(SIGCHLD, SIG_DFL);
    stopwatch_ = {};
    process_id_ = fork();
    if (process_id_ < 0) {
        throw_system_error("start " + options.arguments[0]);
    }
    if (process_id_ == 0) {
        execute_child(options, argument_pointers.data(), environment_pointers.data(),
                      {fileno(output_.get()), fileno(errors_.get()), fileno(results_.get())});
    }
    setpgid(process_id_, process_id_);
    register_process_group(process_id_);
    process_descriptor_ = static_cast<int>(syscall(SYS_pidfd_open, process_id_, 0));
}

Process::~Process() {
    if (!is_reaped_) {
        reap_group();
    }
    close(process_descriptor_);
}

bool Process::wait_until(Deadline deadline) {
    using std::chrono::milliseconds;
    while (!is_reaped_) {
        // WNOWAIT keeps the group's ID reserved until `reap_group` has signalled it.
        siginfo_t state{};
        waitid(P_PID, process_id_, &state, WEXITED | WNOHANG | WNOWAIT);
        if (state.si_pid != 0) {
            usage_.wall_seconds = stopwatch_.get_seconds();
            double nanoseconds = 0;
            std::ifstream(std::format("/proc/{}/schedstat", process_id_)) >> nanoseconds;
            usage_.main_thread_seconds = nanoseconds * 1e-9;
            reap_group();
        } else if (const auto now = Deadline::clock::now(); now < deadline) {
            // Where pidfd_open is unavailable, poll only sleeps.
            const milliseconds timeout = std::min(std::chrono::ceil<milliseconds>(deadline - now),
                                                  milliseconds(process_descriptor_ < 0 ? 1 : 1000));
            pollfd request{.fd = process_descriptor_, .events = POLLIN};
            poll(&request, 1, static_cast<int>(timeout.count()));
        } else {
            return false;
        }
    }
    return true;
}

void Process::reap_group() {
    kill(-process_id_, SIGKILL);
    unregister_process_group(process_id_);
    int status = 0;
    rusage usage{};
    for (pid_t member = 0; (member = wait4(-process_id_, &status, 0, &usage)) > 0;) {
        status_ = member == process_id_ ? status : status_;
        usage_.cpu_seconds += get_cpu_seconds(usage);
        usage_.peak_bytes =
            std::max(usage_.peak_bytes, 1024 * static_cast<double>(usage.ru_maxrss));
        usage_.preemption_count += usage.ru_nivcsw;
    }
    is_reaped_ = true;
}

std::string Process::describe_failure() const {
    if (status_ == 0) {
        return {};
    }
    std::string errors = read_errors();
    errors.erase(errors.find_last_not_of(" \r\n") + 1);
    const std::string last_line = sanitize_line(errors.substr(errors.rfind('\n') + 1, 200));
    return (WIFSIGNALED(status_) ? std::format("crashed ({})", strsignal(WTERMSIG(status_)))
                                 : std::format("exited with code {}", WEXITSTATUS(status_))) +
           (last_line.empty() ? "" : ": " + last_line);
}

Process::File Process::create_capture(bool is_in_memory) {
    File file(is_in_memory ? fdopen(memfd_create("capture", 0), "r") : std::tmpfile(), std::fclose);
    if (!file) {
        throw_system_error("create a temporary file");
    }
    fcntl(fileno(file.get()), F_SETFD, FD_CLOEXEC);
    return file;
}

std::string Process::read_capture(const File& file) {
    struct stat status{};
    fstat(fileno(file.get()), &status);
    std::string text(std::min(status.st_size, max_captured_bytes), '\0');
    text.resize(std::max<ssize_t>(0, pread(fileno(file.get()), text.data(), text.size(), 0)));
    return text;
}

PriorityGuard::PriorityGuard()
    : is_raised_(getpriority(PRIO_PROCESS, 0) == 0 && setpriority(PRIO_PROCESS, 0, PRIO_MIN) == 0) {
}

PriorityGuard::~PriorityGuard() {
    if (is_raised_) {
        setpriority(PRIO_PROCESS, 0, 0);
    }
}

}  // namespace sunlit::bench
