#include "core/batch/executor.hpp"

#include <algorithm>
#include <deque>
#include <format>
#include <sunlit/difference.hpp>
#include <utility>

#include "core/base/error_context.hpp"
#include "core/base/text.hpp"
#include "core/batch/camera_sequence.hpp"
#include "core/batch/file_patterns.hpp"
#include "core/batch/frame_sequence.hpp"
#include "core/batch/frame_times.hpp"
#include "core/batch/image_comparison.hpp"
#include "core/batch/plan.hpp"
#include "core/io/file/atomic_file.hpp"
#include "core/io/image/tiff_writer.hpp"
#include "core/io/scene_file/configured_scene.hpp"
#include "parallel/pipeline.hpp"

namespace sunlit::batch {
namespace {

using Severity = Diagnostic::Severity;

/// The frames in memory at once hold at most this many pixels, unless a single one has more.
constexpr double max_buffered_pixel_count = 2.0 * 4096 * 4096;
/// Larger files keep all cores busy by themselves.
constexpr std::uintmax_t max_concurrent_file_size = 8 << 20;

/// Whether a model is cheap enough to be rendered beside others.
bool is_small_model(const PlannedModel& model, const RenderOptions& options) {
    std::error_code ignored;
    // A scene file's size says nothing of what it loads, and a settings file may set any
    // resolution.
    return model.frames.size() == 1 && model.files.size() == 1 && model.settings_files.empty() &&
           get_extension(model.files[0]) != ".toml" &&
           std::filesystem::file_size(model.files[0], ignored) <= max_concurrent_file_size &&
           1.0 * options.width * options.height <= max_buffered_pixel_count / 4;
}

bool is_tiff(const std::filesystem::path& file) { return file_format_of(file) == FileFormat::tiff; }

bool reports_cameras(const BatchOptions& options) {
    return !options.statistics_file.empty() || !options.camera_export_path.empty();
}

}  // namespace

Executor::Executor(const BatchPlan& plan, BatchObserver observer)
    : plan_(plan), observer_(std::move(observer)), configuration_(resolve_plan_settings(plan)) {
    for (const PlannedModel& model : plan.models) {
        pending_frame_count_ += std::ranges::count(model.frames, false, &PlannedFrame::is_done);
    }
    for (const Diagnostic& diagnostic : plan.diagnostics) {
        report(diagnostic);
    }
}

bool Executor::needs_model(std::size_t model_index) const {
    return reports_cameras(get_options()) ||
           !std::ranges::all_of(plan_.models[model_index].frames, &PlannedFrame::is_done);
}

/// A missing directory in the name of a single file is more likely a typo, and stays an error.
void Executor::create_output_directories(const PlannedFrame& frame) const {
    const BatchOptions& options = get_options();
    const auto create_parent = [](bool is_generated, const std::filesystem::path& file) {
        if (std::error_code reported_by_writer; is_generated) {
            std::filesystem::create_directories(file.parent_path(), reported_by_writer);
        }
    };
    create_parent(has_automatic_names(options) || has_placeholders(options.output_pattern),
                  frame.output);
    create_parent(has_placeholders(options.difference_pattern), frame.difference);
    for (const auto& [request, file] : std::views::zip(options.aovs, frame.aovs)) {
        create_parent(has_placeholders(request.pattern), file);
    }
}

PreparedModel Executor::prepare_model(std::size_t model_index) {
    const PlannedModel& planned = plan_.models[model_index];
    const BatchOptions& options = get_options();
    std::vector<std::size_t> pending_frames;
    for (const auto& [offset, frame] : std::views::enumerate(planned.frames)) {
        if (!frame.is_done) {
            pending_frames.push_back(offset);
            create_output_directories(frame);
            std::ranges::for_each(list_outputs(frame), check_writable);
        }
    }

    const Stopwatch load_stopwatch;
    const auto warn = [=, this](const std::string& text) {
        report(Severity::warning, model_index, text);
    };
    auto [scene, configuration, part_index] = load_configured_scene(
        {.files = planned.files,
         .layers = read_model_settings(plan_, planned),
         .load = {.warn = warn},
         .note = [&](const std::string& text) { report(Severity::note, model_index, text); },
         .needs_part_index = needs_part_index(options.aovs)});
    const double load_seconds = load_stopwatch.get_seconds();
    // Holes, and what lies around the data, are no-data on a map.
    if (configuration.is_map && !configuration.image.background &&
        file_format_of(planned.frames.front().output) != FileFormat::jpeg) {
        configuration.image.background = Background{.transparent = true};
    }
    validate_frame(planned.frames.front(), options.aovs, configuration.image);
    validate_sun_times(configuration, configuration_, warn);

    const Stopwatch build_stopwatch;
    PreparedModel model{model_index, std::move(configuration),
                        PreparedScene(std::move(scene), {options.isa, options.is_thorough}),
                        std::move(part_index), std::move(pending_frames)};
    if (options.repeat_count > 1) {
        // Or the first repetition would do work for the others.
        model.scene.warm_up(get_frame_options(model, 0));
    }
    if (writes_animation(configuration_)) {
        model.animation = std::make_unique<WebpAnimation>(
            planned.frames.front().output, planned.frames.size(), options.frames_per_second);
    }
    add_record({.kind = Record::Kind::prepared,
                .model_index = model_index,
                .triangle_count = model.scene.triangles(),
                .load_seconds = load_seconds,
                .build_seconds = build_stopwatch.get_seconds()});
    return model;
}

void Executor::record_skipped_frames(const PreparedModel& model) {
    const std::vector<PlannedFrame>& frames = plan_.models[model.index].frames;
    for (std::size_t offset = 0; offset < frames.size(); ++offset) {
        if (frames[offset].is_done && reports_cameras(get_options())) {
            const RenderOptions options = get_frame_options(model, offset);
            add_record({.kind = Record::Kind::skipped,
                        .model_index = model.index,
                        .frame_offset = offset,
                        .width = options.width,
                        .height = options.height,
                        .view = view_of(model.scene, options),
                        .time = format_record_time(model.configuration, frames[offset].index)});
        }
    }
}

RenderOptions Executor::get_frame_options(const PreparedModel& model,
                                          std::size_t frame_offset) const {
    const int index = plan_.models[model.index].frames[frame_offset].index;
    RenderOptions options = make_frame_options(model.configuration, index);
    apply_frame_pose(options, plan_, get_options(), model.scene, index);
    return options;
}

RenderedFrame Executor::allocate_frame(const PreparedModel& model, std::size_t frame_offset,
                                       RowRange rows) const {
    const RenderOptions options = get_frame_options(model, frame_offset);
    return {FrameBuffer(plan_.models[model.index].frames[frame_offset], get_options().aovs, options,
                        rows),
            {.model_index = model.index,
             .frame_offset = frame_offset,
             .width = options.width,
             .height = options.height,
             .time = format_record_time(model.configuration,
                                        plan_.models[model.index].frames[frame_offset].index)}};
}

RenderedFrame Executor::render_frame(const PreparedModel& model, std::size_t frame_offset,
                                     RowRange rows) {
    RenderedFrame frame = allocate_frame(model, frame_offset, rows);
    const RenderOptions options = get_frame_options(model, frame_offset);
    const int repeat_count = get_options().repeat_count;
    double reported_fraction = 0;
    // An animation would repeat the warning for each of its camera positions.
    RenderControl control{.warn = [&](const std::string& text) {
        if (std::unique_lock lock(mutex_); warned_models_.insert(model.index).second) {
            lock.unlock();
            report(Severity::warning, model.index, text);
        }
    }};
    if (observer_.progress) {
        control.progress = [&](double fraction) {
            advance_progress((fraction - std::exchange(reported_fraction, fraction)) *
                             frame.buffer.get_image().height / options.height / repeat_count);
            return true;
        };
    }
    frame.record.render_seconds = Bounds::infinity;
    for (int repetition = 0; repetition < repeat_count; ++repetition) {
        reported_fraction = 0;
        const Stopwatch stopwatch;
        frame.record.view =
            frame.buffer.render(model.scene, options, model.part_index.get(), control);
        frame.record.render_seconds =
            std::min(frame.record.render_seconds, stopwatch.get_seconds());
    }
    return frame;
}

void Executor::write_frame(const PreparedModel& model, const RenderedFrame& frame) {
    const Stopwatch stopwatch;
    const PlannedFrame& planned = plan_.models[model.index].frames[frame.record.frame_offset];
    const Image& image = frame.buffer.get_image();
    const std::optional<MapGrid>& grid = model.configuration.map_grid;
    // A missing reference is found before any output is replaced.
    const Image reference = planned.reference.empty() ? Image() : load_image(planned.reference);
    for (const auto& [layer, file] : std::views::zip(frame.buffer.get_layers(), planned.aovs)) {
        if (grid && is_tiff(file)) {
            save_map(layer, file, *grid);
        } else {
            save(layer, file, get_options().depth_scale);
        }
    }
    try {
        if (model.animation) {
            model.animation->add_frame(frame.record.frame_offset, image);
        } else if (grid) {
            save_map(image, planned.output, *grid);
        } else {
            save(image, planned.output);
        }
    } catch (const Error&) {
        is_stopped_ = is_stopped_ || (plan_.is_sequential && !model.animation);
        throw;
    }
    if (!planned.reference.empty()) {
        if (const auto mismatch =
                compare_with_reference(image, reference, planned, get_options())) {
            report({Severity::mismatch, plan_.models[model.index].files.front(), *mismatch});
        }
    }
    Record record = frame.record;
    record.write_seconds = stopwatch.get_seconds();
    add_record(record);
}

void Executor::stream_tiff_frame(const PreparedModel& model, std::size_t frame_offset) {
    const PlannedFrame& planned = plan_.models[model.index].frames[frame_offset];
    const int height = get_frame_options(model, frame_offset).height;
    const std::optional<MapGrid>& grid = model.configuration.map_grid;
    TiffWriter image_writer(planned.output, height, grid);
    std::deque<TiffWriter> layer_writers;
    for (const std::filesystem::path& file : planned.aovs) {
        layer_writers.emplace_back(file, height, grid);
    }
    Record record;
    int first_row = 0;
    parallel::run_pipeline(2, true, [&]() -> parallel::Consumer {
        if (first_row >= height) {
            return nullptr;
        }
        const RowRange rows{first_row, std::min(band_alignment, height - first_row)};
        first_row += band_alignment;
        return
            [&, band = std::make_shared<RenderedFrame>(render_frame(model, frame_offset, rows))] {
                const Stopwatch stopwatch;
                image_writer.append_rows(make_raster(band->buffer.get_image()));
                for (const auto& [layer, writer] :
                     std::views::zip(band->buffer.get_layers(), layer_writers)) {
                    writer.append_rows(make_raster(layer));
                }
                band->record.render_seconds += record.render_seconds;
                band->record.write_seconds = record.write_seconds + stopwatch.get_seconds();
                record = band->record;
            };
    });
    std::ranges::for_each(layer_writers, &TiffWriter::commit);
    image_writer.commit();
    add_record(record);
}

void Executor::run_frames(const PreparedModel& model, const parallel::NextIndex& next) {
    if (const PlannedFrame& first = plan_.models[model.index].frames.front();
        model.configuration.is_map && first.reference.empty() &&
        std::ranges::all_of(list_outputs(first), is_tiff)) {
        for (std::size_t index = 0; next(index);) {
            stream_tiff_frame(model, model.pending_frames[index]);
        }
        return;
    }
    const RenderOptions& options = model.configuration.image;
    const double affordable_count = max_buffered_pixel_count / options.width / options.height;
    const bool has_stream =
        std::ranges::any_of(list_outputs(plan_.models[model.index].frames.front()), is_stream);
    parallel::run_pipeline(static_cast<std::size_t>(std::clamp<double>(
                               affordable_count, 1, parallel::get_concurrency())),
                           has_stream, [&]() -> parallel::Consumer {
                               std::size_t index = 0;
                               if (!next(index)) {
                                   return nullptr;
                               }
                               return [this, &model,
                                       frame = std::make_shared<RenderedFrame>(
                                           render_frame(model, model.pending_frames[index]))] {
                                   write_frame(model, *frame);
                               };
                           });
}

void Executor::run_model(std::size_t model_index) {
    if (!needs_model(model_index) || is_stopped_) {
        return;
    }
    try {
        const PreparedModel model = prepare_model(model_index);
        record_skipped_frames(model);
        std::size_t started_count = 0;
        run_frames(model, [&](std::size_t& index) {
            index = started_count++;
            return index < model.pending_frames.size();
        });
    } catch (const std::exception& error) {
        report_failure(model_index, error);
    }
}

void Executor::run_models() {
    std::vector<std::size_t> concurrent_models;
    std::vector<std::size_t> sequential_models;
    for (const auto& [index, model] : std::views::enumerate(plan_.models)) {
        const bool is_concurrent =
            !plan_.is_sequential && is_small_model(model, configuration_.image);
        (is_concurrent ? concurrent_models : sequential_models).push_back(index);
    }
    parallel::for_each_dynamic(concurrent_models.size(), [&](const parallel::NextIndex& next) {
        for (std::size_t index = 0; next(index);) {
            run_model(concurrent_models[index]);
        }
    });
    for (const std::size_t model_index : sequential_models) {
        run_model(model_index);
    }
}

void Executor::report(const Diagnostic& diagnostic) {
    const std::scoped_lock lock(mutex_);
    if (reported_messages_.insert(diagnostic.message).second) {
        log_.diagnostics.push_back(diagnostic);
        if (observer_.report) {
            observer_.report(diagnostic);
        }
    }
}

void Executor::report(Severity severity, std::size_t model_index, const std::string& message) {
    report(make_diagnostic(severity, plan_.models[model_index], message));
}

void Executor::report_failure(std::size_t model_index, const std::exception& error) {
    report(Severity::failure, model_index, get_error_message(error));
}

void Executor::add_record(const Record& record) {
    const std::scoped_lock lock(mutex_);
    log_.records.push_back(record);
}

void Executor::advance_progress(double frame_count) {
    const std::scoped_lock lock(mutex_);
    finished_frame_count_ += frame_count;
    observer_.progress(std::min(1.0, finished_frame_count_ / pending_frame_count_));
}

BatchResult Executor::finish() {
    const BatchOptions& options = get_options();
    std::ranges::sort(log_.records, {}, [](const Record& record) {
        return std::pair(record.model_index, record.frame_offset);
    });
    std::ranges::stable_sort(log_.diagnostics, {}, &Diagnostic::input);
    BatchResult result = summarize_batch(plan_, log_);
    result.succeeded =
        result.failure_count == 0 &&
        !(options.is_strict &&
          std::ranges::contains(log_.diagnostics, Severity::warning, &Diagnostic::severity));
    result.total_seconds = plan_.planning_seconds + stopwatch_.get_seconds();

    // A command that fails outright keeps the statistics that describe the images of the last run.
    std::error_code ignored;
    const bool keeps_statistics =
        plan_.models.size() == 1 && result.failure_count == 1 && result.image_count == 0 &&
        std::filesystem::is_regular_file(options.statistics_file, ignored);
    if (!options.statistics_file.empty() && !keeps_statistics) {
        const std::string isa = options.isa.empty() ? available_isas().front() : options.isa;
        write_file(options.statistics_file, format_statistics(plan_, log_, result, isa));
    }
    if (!options.camera_export_path.empty()) {
        export_cameras(plan_, log_, options.camera_export_path);
    }
    return result;
}

}  // namespace sunlit::batch
