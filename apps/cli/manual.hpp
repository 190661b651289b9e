// The man page, shell completion and docs/options.md, written from the definitions of the options.
#pragma once

#include <string>

#include "apps/cli/command_line.hpp"

namespace sunlit::app {

std::string format_man_page(const CLI::App& program);
std::string format_bash_completion(const CLI::App& program);
std::string format_option_reference();

}  // namespace sunlit::app
