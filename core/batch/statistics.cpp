#include "core/batch/statistics.hpp"

#include <algorithm>
#include <set>

#include "core/batch/json.hpp"
#include "core/scene/camera.hpp"
#include "parallel/pool.hpp"

namespace sunlit::batch {
namespace {

Json make_camera_json(const Record& record) {
    const View& view = record.view;
    const CameraMatrices matrices = compute_camera_matrices(view, record.width, record.height);
    return {{"width", record.width},
            {"height", record.height},
            {"position", make_json(view.position)},
            {"target", make_json(view.target)},
            {"up", make_json(view.up)},
            {"orthographic", view.orthographic},
            {"world_to_camera", matrices.world_to_camera},
            {"intrinsics", matrices.intrinsics},
            {"world_to_pixel", matrices.world_to_pixel}};
}

Json make_diagnostics_json(const BatchLog& log, Diagnostic::Severity severity) {
    Json entries = Json::array();
    for (const Diagnostic& diagnostic : log.diagnostics) {
        if (diagnostic.severity == severity) {
            entries.push_back(
                {{"input", diagnostic.input.string()}, {"message", diagnostic.message}});
        }
    }
    return entries;
}

}  // namespace

BatchResult summarize_batch(const BatchPlan& plan, const BatchLog& log) {
    BatchResult result;
    // Several ranks may have prepared the same model.
    std::set<std::size_t> counted_models;
    for (const Record& record : log.records) {
        if (record.kind == Record::Kind::prepared &&
            counted_models.insert(record.model_index).second) {
            result.triangle_count += record.triangle_count;
            result.load_seconds += record.load_seconds;
            result.build_seconds += record.build_seconds;
        }
        if (record.kind == Record::Kind::written) {
            const bool is_only_file = ++result.image_count == 1 && !plan.is_sequential;
            result.only_output =
                is_only_file ? plan.models[record.model_index].frames[record.frame_offset].output
                             : "";
        }
        result.render_seconds += record.render_seconds;
        result.write_seconds += record.write_seconds;
    }
    for (const PlannedModel& model : plan.models) {
        result.skipped_count += std::ranges::count(model.frames, true, &PlannedFrame::is_done);
    }
    using enum Diagnostic::Severity;
    result.mismatch_count = std::ranges::count(log.diagnostics, mismatch, &Diagnostic::severity);
    result.failure_count = std::ranges::count(log.diagnostics, failure, &Diagnostic::severity);
    return result;
}

std::string format_statistics(const BatchPlan& plan, const BatchLog& log, const BatchResult& result,
                              const std::string& isa) {
    Json images = Json::array();
    for (const Record& record : log.records) {
        if (record.kind != Record::Kind::prepared) {
            const PlannedModel& model = plan.models[record.model_index];
            const PlannedFrame& frame = model.frames[record.frame_offset];
            images.push_back({{"input", model.files.front().string()},
                              {"output", frame.output.string()},
                              {"frame", frame.index},
                              {"camera", make_camera_json(record)},
                              {"sun_direction", make_json(record.view.sun_direction)}});
            if (record.time.front() != '\0') {
                images.back()["time"] = record.time.data();
            }
        }
    }
    Json statistics{{"version", report_version},
                    {"triangles", result.triangle_count},
                    {"threads", parallel::get_concurrency()},
                    {"isa", isa},
                    {"seconds",
                     {{"load", result.load_seconds},
                      {"build", result.build_seconds},
                      {"render", result.render_seconds},
                      {"write", result.write_seconds},
                      {"total", result.total_seconds}}},
                    {"failures", make_diagnostics_json(log, Diagnostic::Severity::failure)},
                    {"warnings", make_diagnostics_json(log, Diagnostic::Severity::warning)}};
    if (!images.empty()) {
        statistics["camera"] = images[0]["camera"];
        statistics["sun_direction"] = images[0]["sun_direction"];
        if (images[0].contains("time")) {
            statistics["time"] = images[0]["time"];
        }
    }
    if (images.size() > 1 || plan.models.size() > 1) {
        statistics["pictures"] = std::move(images);
    }
    return format_json(statistics);
}

}  // namespace sunlit::batch
