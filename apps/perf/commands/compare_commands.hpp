// `sunlit compare` and `sunlit bisect`.
#pragma once

#include "apps/perf/commands/command_builder.hpp"

namespace sunlit::app {

void add_compare_command(CommandBuilder program, int& exit_code);
void add_bisect_command(CommandBuilder program, int& exit_code);

}  // namespace sunlit::app
