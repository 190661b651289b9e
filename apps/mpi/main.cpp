// The `sunlit-mpi` program: `render`, divided among the ranks of an MPI job.
#include "apps/cli/command_line.hpp"
#include "apps/common/exit_code.hpp"
#include "core/batch/mpi/distributed_batch.hpp"

int main(int argc, char** argv) {
    using namespace sunlit;
    const parallel::Ranks ranks(argc, argv);
    const int exit_code = app::run_command_line(
        {.name = "sunlit-mpi",
         .render = std::bind_front(batch::run_distributed_batch, std::cref(ranks)),
         .has_launcher = true,
         .is_silent = !ranks.is_first()},
        argc, argv);
    // The launcher ends the job at the first rank that fails, which could cut the message short.
    return ranks.is_first() ? exit_code : app::exit_done;
}
