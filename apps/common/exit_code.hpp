// What the programs tell the shell.
#pragma once

namespace sunlit::app {

inline constexpr int exit_done = 0;
inline constexpr int exit_check_failed = 1;
inline constexpr int exit_bad_input = 2;

}  // namespace sunlit::app
