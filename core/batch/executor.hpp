// The steps that carry out a plan.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>

#include "core/base/stopwatch.hpp"
#include "core/batch/frame_buffer.hpp"
#include "core/batch/statistics.hpp"
#include "core/io/image/webp.hpp"
#include "parallel/pool.hpp"

namespace sunlit::batch {

struct PreparedModel {
    std::size_t index;
    Configuration configuration;
    PreparedScene scene;
    std::shared_ptr<const PartIndex> part_index;
    /// The offsets in `PlannedModel::frames` of those that are not done.
    std::vector<std::size_t> pending_frames;
    /// Collects the frames, if they all go into one file.
    std::unique_ptr<WebpAnimation> animation;
};

struct RenderedFrame {
    FrameBuffer buffer;
    Record record;
};

/// Any number of threads may take steps at once.
class Executor {
public:
    /// The plan must outlive it.
    Executor(const BatchPlan& plan, BatchObserver observer);

    [[nodiscard]] const BatchOptions& get_options() const { return configuration_.batch; }

    /// False if every frame is done, and no statistics need its cameras.
    [[nodiscard]] bool needs_model(std::size_t model_index) const;
    /// Loads a model and builds its acceleration structures. Throws Error.
    PreparedModel prepare_model(std::size_t model_index);
    /// Records the cameras of the frames that are done.
    void record_skipped_frames(const PreparedModel& model);

    [[nodiscard]] RenderOptions get_frame_options(const PreparedModel& model,
                                                  std::size_t frame_offset) const;
    [[nodiscard]] RenderedFrame allocate_frame(const PreparedModel& model, std::size_t frame_offset,
                                               RowRange rows = {}) const;
    RenderedFrame render_frame(const PreparedModel& model, std::size_t frame_offset,
                               RowRange rows = {});
    void write_frame(const PreparedModel& model, const RenderedFrame& frame);

    /// Renders the entries of `pending_frames` that `next` yields, writing earlier ones meanwhile.
    void run_frames(const PreparedModel& model, const parallel::NextIndex& next);
    /// Every step for one model. A failure is reported, not thrown.
    void run_model(std::size_t model_index);
    /// Every model of the plan.
    void run_models();

    void report(const Diagnostic& diagnostic);
    void report_failure(std::size_t model_index, const std::exception& error);
    /// Whether the output stream has failed, so that no later frame could be written.
    [[nodiscard]] bool is_stopped() const { return is_stopped_; }
    [[nodiscard]] BatchLog& get_log() { return log_; }

    /// Writes the statistics. Throws Error.
    BatchResult finish();

private:
    void report(Diagnostic::Severity severity, std::size_t model_index, const std::string& message);
    /// Renders and writes in bands, so that a large map is never in memory.
    void stream_tiff_frame(const PreparedModel& model, std::size_t frame_offset);
    void add_record(const Record& record);
    void advance_progress(double frame_count);
    void create_output_directories(const PlannedFrame& frame) const;

    Stopwatch stopwatch_;
    const BatchPlan& plan_;
    BatchObserver observer_;
    Configuration configuration_;
    std::size_t pending_frame_count_ = 0;
    std::atomic<bool> is_stopped_ = false;

    std::mutex mutex_;
    BatchLog log_;
    std::set<std::string> reported_messages_;
    /// The models for which a render has warned.
    std::set<std::size_t> warned_models_;
    double finished_frame_count_ = 0;
};

}  // namespace sunlit::batch
