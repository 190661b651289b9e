// What a batch did, and the statistics file that reports it.
#pragma once

#include <array>
#include <sunlit/batch.hpp>
#include <sunlit/render.hpp>
#include <vector>

namespace sunlit::batch {

/// The outcome of one model or one frame. Plain data, so that MPI ranks can send it.
struct Record {
    enum class Kind : std::uint8_t { prepared, written, skipped };

    Kind kind = Kind::written;
    std::size_t model_index = 0;
    /// In `PlannedModel::frames`.
    std::size_t frame_offset = 0;
    std::uint64_t triangle_count = 0;
    int width = 0;
    int height = 0;
    View view;
    /// The local time of the real sun, terminated by a null; else empty.
    std::array<char, 32> time{};
    double load_seconds = 0;
    double build_seconds = 0;
    double render_seconds = 0;
    double write_seconds = 0;
};

struct BatchLog {
    std::vector<Record> records;
    std::vector<Diagnostic> diagnostics;
};

/// Everything but `succeeded` and `total_seconds`.
BatchResult summarize_batch(const BatchPlan& plan, const BatchLog& log);

/// The JSON of `--stats`, in the order of the log.
std::string format_statistics(const BatchPlan& plan, const BatchLog& log, const BatchResult& result,
                              const std::string& isa);

}  // namespace sunlit::batch
