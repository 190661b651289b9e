// The commands that read models.
#pragma once

#include <memory>

#include "apps/cli/command_line.hpp"

namespace sunlit::app {

/// The inputs and options of a command, once it has been parsed.
struct Arguments {
    std::vector<std::string> inputs;
    Settings settings;
};

/// Adds the INPUT operands, and the rows of the option table for which `is_included` holds.
std::shared_ptr<const Arguments> bind_arguments(CLI::App& command,
                                                bool (*is_included)(const OptionDescription&));

void add_render_command(CLI::App& app, const Program& program, int& exit_code);
void add_info_command(CLI::App& app, int& exit_code);

void print_diagnostic(const Diagnostic& diagnostic);

}  // namespace sunlit::app
