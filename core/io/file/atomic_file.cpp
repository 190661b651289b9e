#include "core/io/file/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <format>
#include <mutex>
#include <random>
#include <set>
#include <sunlit/error.hpp>
#include <system_error>
#include <utility>

namespace sunlit {
namespace {

namespace fs = std::filesystem;

struct UnfinishedFiles {
    std::mutex mutex;
    std::set<fs::path> paths;
};

/// Never destroyed: a signal may arrive while the process exits.
UnfinishedFiles& get_unfinished_files() {
    static auto* const files = new UnfinishedFiles;
    return *files;
}

[[noreturn]] void fail_to_write(const fs::path& path, std::string_view reason) {
    throw Error(std::format("{}: cannot write: {}", path == "-" ? "standard output" : path.string(),
                            reason));
}

[[noreturn]] void fail_with_errno(const fs::path& path) {
    fail_to_write(path, std::generic_category().message(errno));
}

/// The inherited descriptor that `path` names, or -1. It may be a regular file that the caller has
/// opened, which a rename would bypass.
int find_inherited_descriptor(const fs::path& path) {
    int descriptor = path == "-" || path == "/dev/stdout" ? STDOUT_FILENO : -1;
    if (const fs::path normal = path.lexically_normal(); normal.parent_path() == "/dev/fd") {
        const std::string number = normal.filename();
        std::from_chars(number.data(), number.data() + number.size(), descriptor);
    }
    return descriptor;
}

}  // namespace

bool is_stream(const fs::path& path) {
    std::error_code ignored;
    return find_inherited_descriptor(path) >= 0 || fs::is_other(path, ignored);
}

fs::path resolve_output_path(const fs::path& path) {
    constexpr int max_links = 40;
    std::error_code error;
    fs::path target = fs::absolute(path, error);
    // `weakly_canonical` alone would stop at a link whose target does not exist yet.
    for (int links = 0; links < max_links && fs::is_symlink(target, error); ++links) {
        target = target.parent_path() / fs::read_symlink(target, error);
    }
    target = fs::weakly_canonical(target, error);
    if (error) {
        fail_to_write(path, error.message());
    }
    return target;
}

void check_writable(const fs::path& path) {
    if (is_stream(path)) {
        return;
    }
    const fs::path target = resolve_output_path(path);
    std::error_code ignored;
    if (fs::is_directory(target, ignored)) {
        fail_to_write(path, "it is a directory; name a file");
    }
    if (!fs::is_directory(target.parent_path(), ignored)) {
        fail_to_write(path, "there is no directory " + target.parent_path().string());
    }
    if (access(target.parent_path().c_str(), W_OK | X_OK) != 0 ||
        (access(target.c_str(), W_OK) != 0 && errno != ENOENT)) {
        fail_with_errno(path);
    }
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
    if (const int inherited = find_inherited_descriptor(path_); inherited >= 0) {
        descriptor_ = fcntl(inherited, F_DUPFD_CLOEXEC, 0);
    } else if (is_stream(path_)) {
        descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    } else {
        check_writable(path_);
        target_ = resolve_output_path(path_);
        // Process numbers repeat across machines that share a directory.
        std::random_device random;
        unfinished_ = target_.parent_path() / std::format(".sunlit-{:x}{:x}", random(), random());
        const std::lock_guard lock(get_unfinished_files().mutex);
        descriptor_ = open(unfinished_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor_ >= 0) {
            get_unfinished_files().paths.insert(unfinished_);
        }
    }
    if (descriptor_ < 0) {
        fail_with_errno(path_);
    }
}

AtomicFile::~AtomicFile() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
    if (!unfinished_.empty()) {
        const std::lock_guard lock(get_unfinished_files().mutex);
        unlink(unfinished_.c_str());
        get_unfinished_files().paths.erase(unfinished_);
    }
}

void AtomicFile::write(const void* bytes, std::size_t count) {
    const char* next = static_cast<const char*>(bytes);
    while (count > 0) {
        const ssize_t written = ::write(descriptor_, next, count);
        if (written >= 0) {
            next += written;
            count -= written;
        } else if (errno != EINTR) {
            fail_with_errno(path_);
        }
    }
}

void AtomicFile::seek(std::uint64_t offset) {
    if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) {
        fail_to_write(path_, "this format needs a file, not a pipe");
    }
}

void AtomicFile::commit() {
    struct stat replaced{};
    if (!unfinished_.empty() && stat(target_.c_str(), &replaced) == 0) {
        fchmod(descriptor_, replaced.st_mode & 0777);
    }
    // Network file systems report a full disk only here.
    if (close(std::exchange(descriptor_, -1)) != 0) {
        fail_with_errno(path_);
    }
    if (!unfinished_.empty()) {
        const std::lock_guard lock(get_unfinished_files().mutex);
        if (rename(unfinished_.c_str(), target_.c_str()) != 0) {
            fail_with_errno(path_);
        }
        get_unfinished_files().paths.erase(std::exchange(unfinished_, {}));
    }
}

void write_file(const fs::path& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

void abandon_output_files() {
    get_unfinished_files().mutex.lock();
    for (const fs::path& path : get_unfinished_files().paths) {
        unlink(path.c_str());
    }
}

}  // namespace sunlit
