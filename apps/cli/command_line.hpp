// Reading the arguments of `sunlit` and `sunlit-mpi`.
#pragma once

#include <functional>
#include <string>
#include <sunlit/batch.hpp>

namespace CLI {
class App;
}

namespace sunlit::app {

struct Program {
    std::string name;
    /// Plans and runs a batch.
    std::function<BatchResult(const std::vector<std::string>& inputs, const Settings&,
                              const BatchObserver&)>
        render;
    /// Adds commands, which set the exit code when they run. May be empty.
    std::function<void(CLI::App&, int& exit_code)> add_commands;
    /// Whether it runs under mpiexec, which makes standard output a terminal wherever it leads.
    bool has_launcher = false;
    /// True on all ranks but one, so that what they all find is printed once.
    bool is_silent = false;
};

/// Runs the command that the arguments name. Returns the exit code.
int run_command_line(const Program& program, int argc, char** argv);

}  // namespace sunlit::app
