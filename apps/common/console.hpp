// Everything that goes to standard error: messages and the progress bar. Any thread may call these.
#pragma once

#include <cstdint>
#include <string>

namespace sunlit::app {

/// Prints one line, whatever characters `text` holds.
void print_note(const std::string& text);
void print_error(const std::string& text);
/// Each warning is printed once, however many frames raise it.
void print_warning(const std::string& text);

/// Shows a bar on a terminal, once the work has lasted long enough to need one.
void start_progress(double total_work);
void advance_progress(double work);
void end_progress();

/// "1,234,567".
std::string format_count(std::uint64_t count);
/// "1 image" or "1,234 images".
std::string format_quantity(std::uint64_t count, std::string_view noun);
/// "3.2 ms", "1.25 s" or "2 min 05 s".
std::string format_duration(double seconds);

}  // namespace sunlit::app
