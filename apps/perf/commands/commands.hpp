// The measurement commands.
#pragma once

namespace CLI {
class App;
}

namespace sunlit::app {

/// Adds `compare`, `bisect`, `scale` and `track`, which do not need the renderer.
void add_gate_commands(CLI::App& app, int& exit_code);

/// Adds those and `bench`.
void add_measure_commands(CLI::App& app, int& exit_code);

}  // namespace sunlit::app
