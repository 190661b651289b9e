#include "core/io/file/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <format>
#include <sunlit/error.hpp>
#include <system_error>

namespace sunlit {

InputFile::Descriptor::~Descriptor() {
    if (number >= 0) {
        close(number);
    }
}

InputFile::InputFile(std::filesystem::path file) : path_(std::move(file)) {
    descriptor_.number = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
    struct stat status{};
    if (descriptor_.number < 0 || fstat(descriptor_.number, &status) != 0) {
        fail_with_errno();
    }
    if (S_ISREG(status.st_mode)) {
        size_ = status.st_size;
    } else if (S_ISFIFO(status.st_mode)) {
        read_pipe();
    } else {
        fail(S_ISDIR(status.st_mode) ? "is a directory, not a file" : "is a device, not a file");
    }
}

InputFile::InputFile(std::filesystem::path file, Buffer<char> bytes)
    : path_(std::move(file)), bytes_(std::move(bytes)), size_(bytes_.size()) {}

void InputFile::read_pipe() {
    constexpr std::size_t step = 1 << 16;
    for (ssize_t read_count = -1; read_count != 0;) {
        bytes_.resize(size_ + step);
        read_count = ::read(descriptor_.number, bytes_.data() + size_, step);
        if (read_count < 0 && errno != EINTR) {
            fail_with_errno();
        }
        size_ += std::max<ssize_t>(read_count, 0);
        if (size_ > max_stream_bytes) {
            fail(std::format("longer than the limit of {} GiB for a pipe; save it as a file",
                             max_stream_bytes >> 30));
        }
    }
    bytes_.resize(size_);
}

const char* InputFile::read(std::uint64_t offset, std::size_t count, Buffer<char>& scratch) const {
    if (offset > size_ || count > size_ - offset) {
        fail_at_byte(size_, "the file is truncated");
    }
    if (!bytes_.empty()) {
        return bytes_.data() + offset;
    }
    if (scratch.size() <= count) {
        scratch = Buffer<char>(count + 1);
    }
    for (std::size_t done = 0; done < count;) {
        const ssize_t read_count = pread(descriptor_.number, scratch.data() + done, count - done,
                                         static_cast<off_t>(offset + done));
        if (read_count == 0) {
            fail_at_byte(offset + done,
                         "the file shrank while it was being read; try again once it is complete");
        }
        if (read_count < 0 && errno != EINTR) {
            fail_with_errno();
        }
        done += std::max<ssize_t>(read_count, 0);
    }
    return scratch.data();
}

std::string InputFile::excerpt(std::uint64_t offset, std::size_t count) const {
    offset = std::min(offset, size_);
    count = std::min<std::uint64_t>(count, size_ - offset);
    Buffer<char> scratch;
    return {read(offset, count, scratch), count};
}

std::string InputFile::message(std::string_view text) const {
    return std::format("{}: {}", path_.string(), text);
}

std::string InputFile::message_at_line(std::uint64_t offset, std::string_view text) const {
    constexpr std::uint64_t step = 1 << 18;
    std::uint64_t line = 1;
    char previous = 0;
    Buffer<char> scratch;
    offset = std::min(offset, size_);
    for (std::uint64_t start = 0; start < offset; start += step) {
        const std::size_t count = std::min(step, offset - start);
        for (const char c : std::string_view(read(start, count, scratch), count)) {
            line += c == '\r' || (c == '\n' && previous != '\r') ? 1 : 0;
            previous = c;
        }
    }
    return message(std::format("line {}: {}", line, text));
}

void InputFile::fail(std::string_view cause) const { throw Error(message(cause)); }

void InputFile::fail_at_byte(std::uint64_t offset, std::string_view cause) const {
    fail(std::format("byte {}: {}", offset, cause));
}

void InputFile::fail_with_errno() const {
    fail("cannot read: " + std::generic_category().message(errno));
}

}  // namespace sunlit
