// A batch that is divided among the ranks of an MPI job.
#pragma once

#include <sunlit/batch.hpp>

#include "parallel/ranks.hpp"

namespace sunlit::batch {

/// `plan_batch` and `run_batch`, by model, by frame or by band. Every rank calls it, and all throw
/// if one does. Only the first rank's observer and result are used.
BatchResult run_distributed_batch(const parallel::Ranks& ranks,
                                  const std::vector<std::string>& inputs, const Settings& settings,
                                  const BatchObserver& observer);

}  // namespace sunlit::batch
