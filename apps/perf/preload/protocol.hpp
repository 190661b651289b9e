// What `compare` and the library that it preloads into benchmark programs exchange.
#pragma once

#include <string_view>

namespace sunlit::bench::preload {

/// The environment variable that names the file to which the library appends its events.
inline constexpr const char* event_file_variable = "SUNLIT_PRELOAD_EVENTS";
/// Set if Google Benchmark runs the benchmark on several threads and sums their clocks.
inline constexpr const char* threaded_variable = "SUNLIT_PRELOAD_THREADED";

/// The program read a CPU clock through the library.
inline constexpr char clock_read_event = 'c';
/// At exit, one of these describes the time since the first such read: other threads or child
/// processes ran; only the main thread ran, but it blocked; only it ran, and it never blocked.
inline constexpr char parallel_event = 'p';
inline constexpr char blocking_event = 'b';
inline constexpr char serial_event = 's';

/// The bytes of the shared library.
std::string_view get_library_image();

}  // namespace sunlit::bench::preload
