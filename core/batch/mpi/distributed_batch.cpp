#include "core/batch/mpi/distributed_batch.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <sunlit/threads.hpp>

#include "core/batch/executor.hpp"

namespace sunlit::batch {
namespace {

using parallel::NextIndex;
using parallel::Ranks;

/// The tallest band that still gives each rank several, so that they finish together.
int choose_band_height(int height, std::size_t rank_count) {
    constexpr std::size_t bands_per_rank = 4;
    for (const int divisor : {1, 2, 4}) {
        const int row_count = band_alignment / divisor;
        if (static_cast<std::size_t>(height / row_count) >= bands_per_rank * rank_count) {
            return row_count;
        }
    }
    return band_alignment / 8;
}

/// All ranks render bands of one frame, and the first writes it.
void distribute_bands(const Ranks& ranks, Executor& executor, const PreparedModel& model,
                      std::size_t frame_offset) {
    const RenderOptions options = executor.get_frame_options(model, frame_offset);
    std::optional<RenderedFrame> frame;
    ranks.run_collectively([&] {
        if (ranks.is_first()) {
            frame = executor.allocate_frame(model, frame_offset);
            frame->record.view = view_of(model.scene, options);
        }
    });
    const int band_height = choose_band_height(options.height, ranks.size());
    const auto get_rows = [&](std::size_t band) {
        const int first_row = static_cast<int>(band) * band_height;
        return RowRange{first_row, std::min(band_height, options.height - first_row)};
    };

    const Stopwatch stopwatch;
    ranks.for_each_dynamic(
        parallel::chunk_count(options.height, band_height),
        [&](const NextIndex& next, const Ranks::SendResult& send_result) {
            for (std::size_t band = 0; next(band);) {
                RenderedFrame rendered = executor.render_frame(model, frame_offset, get_rows(band));
                send_result(band, rendered.buffer.get_planes(get_rows(band)));
            }
        },
        [&](std::size_t band) { return frame->buffer.get_planes(get_rows(band)); });
    ranks.run_collectively([&] {
        if (frame) {
            frame->record.render_seconds = stopwatch.get_seconds();
            executor.write_frame(model, *frame);
        }
    });
}

/// Every rank prepares the model; then they divide its frames or, if that cannot be, its bands.
void distribute_model(const Ranks& ranks, Executor& executor, std::size_t model_index,
                      bool is_sequential) {
    std::unique_ptr<PreparedModel> model;
    ranks.run_collectively([&] {
        model = std::make_unique<PreparedModel>(executor.prepare_model(model_index));
        if (ranks.is_first()) {
            executor.record_skipped_frames(*model);
        }
    });
    const std::size_t frame_count = model->pending_frames.size();
    if (ranks.size() == 1 || (frame_count >= ranks.size() && !is_sequential)) {
        ranks.for_each_dynamic(frame_count, [&](const NextIndex& next, const Ranks::SendResult&) {
            executor.run_frames(*model, next);
        });
        return;
    }
    for (const std::size_t frame_offset : model->pending_frames) {
        distribute_bands(ranks, executor, *model, frame_offset);
    }
}

/// Ranks pass each other indices, which mean the same only if all made the same plan.
void check_plans_agree(const Ranks& ranks, const BatchPlan& plan) {
    std::size_t hash = 0;
    for (const PlannedModel& model : plan.models) {
        for (const PlannedFrame& frame : model.frames) {
            hash = hash * 31 + std::filesystem::hash_value(frame.output) + (frame.is_done ? 1 : 0);
        }
    }
    const std::vector<std::size_t> hashes = ranks.gather(std::vector{hash});
    ranks.run_collectively([&] {
        if (std::ranges::adjacent_find(hashes, std::not_equal_to()) != hashes.end()) {
            throw Error(
                "the ranks see different files; run in a directory that all machines share");
        }
    });
}

void gather_log(const Ranks& ranks, Executor& executor) {
    BatchLog& log = executor.get_log();
    log.records = ranks.gather(log.records);
    // Each diagnostic is its severity as a digit, its input, a null, its message and a null.
    std::vector<char> bytes;
    for (const Diagnostic& diagnostic : log.diagnostics) {
        bytes.push_back(static_cast<char>('0' + std::to_underlying(diagnostic.severity)));
        for (const std::string& text : {diagnostic.input.string(), diagnostic.message}) {
            bytes.append_range(std::string_view(text.c_str()));
            bytes.push_back('\0');
        }
    }
    bytes = ranks.gather(bytes);
    for (std::size_t offset = 0; offset < bytes.size();) {
        const auto severity = static_cast<Diagnostic::Severity>(bytes[offset] - '0');
        const std::string input = &bytes[offset + 1];
        const std::string message = &bytes[offset + input.size() + 2];
        offset += input.size() + message.size() + 3;
        executor.report({severity, input, message});
    }
}

void distribute_models(const Ranks& ranks, Executor& executor, const BatchPlan& plan) {
    const std::size_t model_count = plan.models.size();
    if (model_count > plan.models.front().frames.size() && !plan.is_sequential) {
        ranks.for_each_dynamic(model_count, [&](const NextIndex& next, const Ranks::SendResult&) {
            for (std::size_t index = 0; next(index);) {
                executor.run_model(index);
            }
        });
        return;
    }
    for (std::size_t index = 0; index < model_count; ++index) {
        try {
            if (executor.needs_model(index)) {
                distribute_model(ranks, executor, index, plan.is_sequential);
            }
        } catch (const std::exception& error) {
            executor.report_failure(index, error);
            if (ranks.is_true_on_any(executor.is_stopped())) {
                return;
            }
        }
    }
}

}  // namespace

BatchResult run_distributed_batch(const Ranks& ranks, const std::vector<std::string>& inputs,
                                  const Settings& settings, const BatchObserver& observer) {
    ranks.check_thread_level();
    BatchPlan plan;
    ranks.run_collectively([&] { plan = plan_batch(inputs, settings); });
    check_plans_agree(ranks, plan);
    Executor executor(plan, {.report = ranks.is_first() ? observer.report : nullptr});
    BatchResult result;
    with_threads(executor.get_options().thread_count.value_or(0), [&] {
        distribute_models(ranks, executor, plan);
        gather_log(ranks, executor);
        if (ranks.is_first()) {
            result = executor.finish();
        }
    });
    return result;
}

}  // namespace sunlit::batch
