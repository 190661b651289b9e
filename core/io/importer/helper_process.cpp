#include "core/io/importer/helper_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <format>

#include "core/base/text.hpp"

namespace sunlit {
namespace {

/// Thrown when the helper has closed its end of the socket.
struct ConnectionClosed {};

/// A child process whose standard input and output are one socket. A socket, unlike a pipe, can be
/// written without the risk of SIGPIPE.
class HelperProcess {
public:
    HelperProcess() = default;
    HelperProcess(const HelperProcess&) = delete;
    HelperProcess& operator=(const HelperProcess&) = delete;
    ~HelperProcess() { wait_for_exit(); }

    /// Returns 0 or an error number.
    int start(std::string program, std::string argument, std::chrono::seconds cpu_timeout) {
        std::array<int, 2> sockets{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
            return errno;
        }
        socket_ = sockets[0];
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, sockets[1], STDOUT_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
        const std::array<char*, 3> arguments{program.data(), argument.data(), nullptr};
        const int error =
            posix_spawn(&pid_, program.c_str(), &actions, nullptr, arguments.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        close(sockets[1]);
        if (error != 0) {
            pid_ = 0;
            return error;
        }
        // The helper waits for its input, so the limits apply before it parses anything.
        const auto seconds = static_cast<rlim_t>(cpu_timeout.count());
        const rlimit cpu_limit{seconds, seconds + 1};
        const rlimit no_core_dump{0, 0};
        prlimit(pid_, RLIMIT_CPU, &cpu_limit, nullptr);
        prlimit(pid_, RLIMIT_CORE, &no_core_dump, nullptr);
        return 0;
    }

    void send_bytes(const void* data, std::size_t size) const {
        transfer_all(size, [&](std::size_t offset) {
            return send(socket_, static_cast<const char*>(data) + offset, size - offset,
                        MSG_NOSIGNAL);
        });
    }

    void receive_bytes(void* data, std::size_t size) const {
        transfer_all(size, [&](std::size_t offset) {
            return recv(socket_, static_cast<char*>(data) + offset, size - offset, 0);
        });
    }

    /// Closes the socket, which ends a helper that is still using it. Returns the wait status.
    int wait_for_exit() {
        if (socket_ >= 0) {
            close(std::exchange(socket_, -1));
        }
        int status = 0;
        while (pid_ != 0 && waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
        }
        pid_ = 0;
        return status;
    }

private:
    template <class Transfer>
    static void transfer_all(std::size_t size, const Transfer& transfer) {
        for (std::size_t offset = 0; offset < size;) {
            const ssize_t count = transfer(offset);
            if (count == 0 || (count < 0 && errno != EINTR)) {
                throw ConnectionClosed{};
            }
            offset += std::max<ssize_t>(count, 0);
        }
    }

    pid_t pid_ = 0;
    int socket_ = -1;
};

std::string describe_helper_failure(int status, std::chrono::seconds cpu_timeout) {
    constexpr int loader_failure = 127;
    if (!WIFSIGNALED(status)) {
        return WEXITSTATUS(status) == loader_failure
                   ? "the importer cannot load assimp and lib3mf: they are not installed, or "
                     "memory is exhausted"
                   : std::format("the importer exited with code {} and no result",
                                 WEXITSTATUS(status));
    }
    switch (WTERMSIG(status)) {
        case SIGXCPU:
            return std::format(
                "the importer exceeded its timeout of {} s; the file is probably damaged",
                cpu_timeout.count());
        case SIGKILL:
            return "the importer was killed, probably for lack of memory";
        case SIGINT:
        case SIGTERM:
            return "the importer was interrupted";
        default:
            return std::format("the importer crashed ({}); the file is probably damaged",
                               strsignal(WTERMSIG(status)));
    }
}

}  // namespace

ImportedModel run_import_helper(const std::filesystem::path& program, std::string format,
                                const InputFile& source, std::chrono::seconds cpu_timeout) {
    HelperProcess helper;
    if (const int error = helper.start(program, std::move(format), cpu_timeout); error != 0) {
        source.fail(std::format("cannot start {}: {}", program.string(),
                                std::generic_category().message(error)));
    }
    ImportedModel model;
    try {
        constexpr std::uint64_t block_bytes = 1 << 20;
        const std::uint64_t size = source.size();
        helper.send_bytes(&size, sizeof size);
        Buffer<char> scratch;
        for (std::uint64_t offset = 0; offset < size; offset += block_bytes) {
            const std::size_t count = std::min(block_bytes, size - offset);
            helper.send_bytes(source.read(offset, count, scratch), count);
        }
        ModelTransfer{[&](void* data, std::size_t count) { helper.receive_bytes(data, count); }}(
            model);
    } catch (const ConnectionClosed&) {
        source.fail(describe_helper_failure(helper.wait_for_exit(), cpu_timeout));
    } catch (const std::length_error&) {
        source.fail("the importer returned invalid data; the file is probably damaged");
    }
    if (!model.error.empty()) {
        source.fail(make_printable(model.error, 300));
    }
    return model;
}

}  // namespace sunlit
