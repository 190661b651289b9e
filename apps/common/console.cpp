#include "apps/common/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <format>
#include <mutex>
#include <new>
#include <optional>
#include <set>

#include "core/base/stopwatch.hpp"

namespace sunlit::app {
namespace {

struct Progress {
    double total = 0;
    double done = 0;
    Stopwatch stopwatch;
    double next_drawing_seconds = 0.4;
    bool is_drawn = false;
};

std::mutex console_mutex;
std::optional<Progress> progress;

void erase_bar() {
    if (progress && progress->is_drawn) {
        std::fputs("\r\x1b[K", stderr);
        progress->is_drawn = false;
    }
}

void draw_bar(double fraction, double elapsed_seconds) {
    constexpr int width = 30;
    const int filled = static_cast<int>(fraction * width);
    const auto left = std::lround(std::ceil(elapsed_seconds * (1 - fraction) / fraction));
    const std::string bar =
        std::format("\r[{:<{}}] {:3.0f}%  {}:{:02} left\x1b[K", std::string(filled, '#'), width,
                    fraction * 100, left / 60, left % 60);
    std::fputs(bar.c_str(), stderr);
}

}  // namespace

void print_note(const std::string& text) {
    std::string line = text;
    std::replace_if(
        line.begin(), line.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
    line += '\n';
    const std::lock_guard lock(console_mutex);
    erase_bar();
    std::fputs(line.c_str(), stderr);
}

void print_error(const std::string& text) { print_note("error: " + text); }

void print_warning(const std::string& text) {
    static std::mutex mutex;
    static std::set<std::string> printed;
    const std::lock_guard lock(mutex);
    if (printed.insert(text).second) {
        print_note("warning: " + text);
    }
}

void start_progress(double total_work) {
    const std::lock_guard lock(console_mutex);
    if (isatty(STDERR_FILENO) != 0) {
        progress = Progress{.total = total_work};
    }
}

void advance_progress(double work) {
    const std::lock_guard lock(console_mutex);
    if (!progress || work <= 0) {
        return;
    }
    progress->done += work;
    const double elapsed = progress->stopwatch.get_seconds();
    if (elapsed >= progress->next_drawing_seconds) {
        draw_bar(std::min(1.0, progress->done / progress->total), elapsed);
        progress->is_drawn = true;
        progress->next_drawing_seconds = elapsed + 0.1;
    }
}

void end_progress() {
    const std::lock_guard lock(console_mutex);
    erase_bar();
    progress.reset();
}

std::string format_count(std::uint64_t count) {
    return count < 1000 ? std::to_string(count)
                        : std::format("{},{:03}", format_count(count / 1000), count % 1000);
}

std::string format_quantity(std::uint64_t count, std::string_view noun) {
    return std::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_duration(double seconds) {
    if (seconds < 1) {
        return std::format("{:.{}f} ms", seconds * 1000, seconds < 0.01 ? 1 : 0);
    }
    const auto rounded_seconds = std::lround(seconds);
    return seconds < 60 ? std::format("{:.2f} s", seconds)
                        : std::format("{} min {:02} s", rounded_seconds / 60, rounded_seconds % 60);
}

}  // namespace sunlit::app
