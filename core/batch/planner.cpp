// Naming the files of a batch, so that none replaces another or an input.
#include <sys/stat.h>

#include <algorithm>
#include <format>
#include <set>
#include <sunlit/render.hpp>

#include "core/base/error_context.hpp"
#include "core/base/parse_value.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/batch/camera_sequence.hpp"
#include "core/batch/file_patterns.hpp"
#include "core/batch/frame_sequence.hpp"
#include "core/batch/frame_times.hpp"
#include "core/batch/model_names.hpp"
#include "core/batch/plan.hpp"
#include "core/io/camera/camera_files.hpp"
#include "core/io/image/encode.hpp"
#include "core/scene/sun_sequence.hpp"
#include "core/scene/validate_options.hpp"

namespace sunlit::batch {
namespace {

namespace fs = std::filesystem;

bool file_exists(const fs::path& file) {
    std::error_code ignored;
    return fs::exists(file, ignored);
}

/// The same for every name of one file.
std::string get_file_identity(const fs::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) == 0) {
        return std::format("{}:{}", status.st_dev, status.st_ino);
    }
    return errno == ENOENT && !file.empty() ? resolve_output_path(file).string() : file.string();
}

class Planner {
public:
    Planner(BatchPlan& plan, std::vector<fs::path> camera_sources)
        : plan_(plan),
          camera_sources_(std::move(camera_sources)),
          configuration_(resolve_plan_settings(plan)),
          options_(configuration_.batch),
          frame_range_(get_frame_range(configuration_)),
          has_automatic_names_(has_automatic_names(options_)),
          is_streamed_(!has_automatic_names_ && is_stream(options_.output_pattern)) {}

    void plan(const std::vector<std::string>& inputs) {
        validate_batch_options();
        const std::vector<ModelFile> files = add_models(plan_, inputs);
        plan_.is_sequential = is_streamed_ || writes_animation(configuration_);
        validate_patterns();

        const std::vector<PlaceholderValues> names = assign_names(files);
        for (std::size_t index = 0; index < names.size(); ++index) {
            plan_.models[index].frames = make_frames(plan_.models[index], names[index], "");
        }
        find_sources();
        if (!options_.camera_export_path.empty()) {
            for (const fs::path& file : list_camera_files(options_.camera_export_path)) {
                claim_output(file);
            }
        }
        if (!options_.statistics_file.empty()) {
            claim_output(options_.statistics_file);
            check_writable(options_.statistics_file);
        }
        for (std::size_t index = 0; index < names.size(); ++index) {
            claim_outputs(plan_.models[index], names[index]);
            if (options_.resumes && !is_streamed_) {
                mark_finished_frames(plan_.models[index], sources_[index]);
            }
        }
    }

private:
    void validate_batch_options() const {
        if (!options_.isa.empty()) {
            with_error_context("--isa", [&] { find_name_index(options_.isa, available_isas()); });
        }
        const std::string& statistics = options_.statistics_file;
        if (options_.output_pattern == "-" && statistics == "-") {
            throw Error("--output and --stats cannot both be standard output; give one a file");
        }
        if (is_loadable(statistics) && get_extension(statistics) != ".txt") {
            throw Error(statistics +
                        ": --stats writes JSON, and this name is a model's; use .json");
        }
        if (has_placeholders(statistics)) {
            throw Error("--stats: one file lists all the images; leave the placeholders out");
        }
        validate_options(configuration_.image);
    }

    [[nodiscard]] std::string make_automatic_pattern(const std::string& suffix) const {
        const char* const ending = options_.camera_count          ? "_{camera}.png"
                                   : is_animation(configuration_) ? "_{frame}.png"
                                                                  : ".png";
        return fs::path(has_automatic_names_ ? options_.output_pattern : "") /
               ("{model}" + suffix + ending);
    }

    [[nodiscard]] std::string get_output_pattern(const std::string& suffix = "") const {
        return has_automatic_names_ ? make_automatic_pattern(suffix) : options_.output_pattern;
    }

    [[nodiscard]] std::string get_difference_pattern() const {
        if (options_.reference_pattern.empty() || !options_.difference_pattern.empty()) {
            return options_.difference_pattern;
        }
        fs::path pattern = is_streamed_ ? make_automatic_pattern("") : get_output_pattern();
        return pattern.replace_extension().string() + "_difference.png";
    }

    void validate_pattern(const std::string& pattern, bool holds_all_frames = false) const {
        if (is_stream(pattern)) {
            return;
        }
        expand_pattern(pattern, make_placeholder_values());
        if (plan_.models.size() > 1 && !pattern.contains(model_placeholder) &&
            !pattern.contains(path_placeholder)) {
            throw Error(std::format("{}: {} models cannot share one file; put {} in the name",
                                    pattern, plan_.models.size(), model_placeholder));
        }
        if (frame_range_[0] < frame_range_[1] && !holds_all_frames &&
            !pattern.contains(frame_placeholder) && !pattern.contains(camera_placeholder) &&
            !(pattern.contains(time_placeholder) && count_sun_frames(configuration_) > 1)) {
            throw Error(std::format("{}: {} frames cannot share one file; put {} in the name",
                                    pattern, frame_range_[1] - frame_range_[0] + 1,
                                    frame_placeholder));
        }
    }

    void validate_patterns() const {
        const std::string output = get_output_pattern();
        if (file_format_of(output) == FileFormat::exr && !options_.reference_pattern.empty()) {
            throw Error("--reference compares 8-bit images; write .png, not .exr");
        }
        validate_pattern(output, writes_animation(configuration_));
        for (const AovRequest& aov : options_.aovs) {
            layer_format_of(aov.pattern, aov.kind);
            validate_pattern(aov.pattern);
        }
        if (!options_.reference_pattern.empty()) {
            pixel_format_for(get_difference_pattern(), false);
            validate_pattern(get_difference_pattern());
        }
    }

    /// Every placeholder, with the values of the first frame.
    [[nodiscard]] PlaceholderValues make_placeholder_values(const std::string& model = "",
                                                            const std::string& path = "") const {
        PlaceholderValues values{
            {model_placeholder, model}, {path_placeholder, path}, {time_placeholder, ""}};
        set_frame_values(values, frame_range_[0]);
        return values;
    }

    void set_frame_values(PlaceholderValues& values, int index) const {
        values[frame_placeholder] = format_frame_index(index, count_frames(configuration_));
        values[camera_placeholder] =
            plan_.cameras.empty() ? values[frame_placeholder] : plan_.cameras[index].name;
    }

    [[nodiscard]] std::vector<PlaceholderValues> assign_names(
        const std::vector<ModelFile>& files) const {
        const auto has_output = [&](const std::string& name) {
            const fs::path output =
                expand_pattern(get_output_pattern(), make_placeholder_values(name, name));
            return !is_streamed_ && file_exists(output) &&
                   (!has_automatic_names_ || is_written_by_sunlit(output));
        };
        std::vector<PlaceholderValues> names;
        for (const auto& [model, path] :
             std::views::zip(assign_model_names(files, NameKind::model, has_output),
                             assign_model_names(files, NameKind::path, has_output))) {
            names.push_back(make_placeholder_values(model, path));
        }
        return names;
    }

    [[nodiscard]] std::vector<PlannedFrame> make_frames(const PlannedModel& model,
                                                        PlaceholderValues values,
                                                        const std::string& suffix) const {
        const std::string output = get_output_pattern(suffix);
        const std::string difference = get_difference_pattern();
        const std::vector<std::string> times = uses_time_placeholder(options_)
                                                   ? format_frame_times(plan_, model)
                                                   : std::vector<std::string>();
        std::vector<PlannedFrame> frames;
        for (int index = frame_range_[0]; index <= frame_range_[1]; ++index) {
            set_frame_values(values, index);
            values[time_placeholder] = times.empty() ? "" : times[index % times.size()];
            frames.push_back({.index = index,
                              .output = expand_pattern(output, values),
                              .reference = expand_pattern(options_.reference_pattern, values),
                              .difference = expand_pattern(difference, values)});
            for (const AovRequest& aov : options_.aovs) {
                frames.back().aovs.push_back(expand_pattern(aov.pattern, values));
            }
        }
        return frames;
    }

    /// Textures are looked up only if some output exists, since only then could one be replaced.
    void find_sources() {
        bool replaces_file = file_exists(options_.statistics_file);
        for (const PlannedModel& model : plan_.models) {
            for (const PlannedFrame& frame : model.frames) {
                source_identities_.insert(get_file_identity(frame.reference));
                replaces_file = replaces_file || file_exists(frame.difference) ||
                                std::ranges::any_of(list_outputs(frame), file_exists);
            }
        }
        for (const fs::path& source : camera_sources_) {
            source_identities_.insert(get_file_identity(source));
        }
        for (const PlannedModel& model : plan_.models) {
            std::vector<fs::path>& sources = sources_.emplace_back(model.files);
            sources.append_range(model.settings_files);
            for (std::size_t index = replaces_file ? sources.size() : 0; index-- > 0;) {
                sources.append_range(list_dependencies(fs::path(sources[index])));
            }
            sources.append_range(configuration_.resource_files);
            sources.append_range(camera_sources_ | std::views::take(1));
            sources.emplace_back(options_.config_file);
            for (const fs::path& source : sources) {
                source_identities_.insert(get_file_identity(source));
            }
        }
    }

    /// A file that sunlit did not write may be the user's photo of the model. It is replaced only
    /// in a directory that the user named for outputs, away from the model.
    [[nodiscard]] bool is_foreign_file(const fs::path& output, const fs::path& model) const {
        std::error_code ignored;
        return fs::is_regular_file(output, ignored) && !fs::is_empty(output, ignored) &&
               (options_.output_pattern.empty() ||
                fs::equivalent(fs::absolute(output).parent_path(),
                               fs::absolute(model).parent_path(), ignored)) &&
               !is_written_by_sunlit(output);
    }

    void claim_outputs(PlannedModel& model, const PlaceholderValues& names) {
        const auto is_reserved = [&](const PlannedFrame& frame) {
            const std::string identity = get_file_identity(frame.output);
            return source_identities_.contains(identity) || output_identities_.contains(identity) ||
                   is_foreign_file(frame.output, model.files.front());
        };
        std::string suffix;
        while (has_automatic_names_ && std::ranges::any_of(model.frames, is_reserved)) {
            suffix += "_render";
            model.frames = make_frames(model, names, suffix);
        }
        for (const PlannedFrame& frame : model.frames) {
            if (!writes_animation(configuration_) || &frame == model.frames.data()) {
                claim_output(frame.output);
            }
            for (const fs::path& aov : frame.aovs) {
                claim_output(aov);
            }
            if (!frame.difference.empty()) {
                claim_output(frame.difference);
            }
        }
    }

    void claim_output(const fs::path& output) {
        if (is_stream(output)) {
            return;
        }
        const std::string identity = get_file_identity(output);
        if (source_identities_.contains(identity)) {
            throw Error(output.string() + ": this command reads that file; write to another name");
        }
        if (!output_identities_.insert(identity).second) {
            throw Error(output.string() + ": two outputs would have this name; change one");
        }
    }

    /// Files are written atomically, so one that is at least as new as its sources is done.
    void mark_finished_frames(PlannedModel& model, const std::vector<fs::path>& sources) const {
        std::error_code ignored;
        auto source_time = fs::file_time_type::min();
        for (const fs::path& source : sources) {
            source_time = std::max(source_time, fs::last_write_time(source, ignored));
        }
        const auto is_current = [&](const fs::path& file) {
            return fs::is_regular_file(file, ignored) && !fs::is_empty(file, ignored) &&
                   fs::last_write_time(file, ignored) >= source_time;
        };
        for (PlannedFrame& frame : model.frames) {
            frame.is_done = std::ranges::all_of(list_outputs(frame), is_current);
        }
        if (writes_animation(configuration_) &&
            !std::ranges::all_of(model.frames, &PlannedFrame::is_done)) {
            for (PlannedFrame& frame : model.frames) {
                frame.is_done = false;
            }
        }
    }

    BatchPlan& plan_;
    std::vector<fs::path> camera_sources_;
    Configuration configuration_;
    const BatchOptions& options_;
    std::array<int, 2> frame_range_;
    bool has_automatic_names_;
    bool is_streamed_;
    /// For each model, the files that its images depend on.
    std::vector<std::vector<fs::path>> sources_;
    std::set<std::string> source_identities_;
    std::set<std::string> output_identities_;
};

}  // namespace
}  // namespace sunlit::batch

namespace sunlit {

BatchPlan plan_batch(const std::vector<std::string>& inputs, const Settings& settings) {
    const Stopwatch stopwatch;
    BatchPlan plan = batch::start_plan(settings);
    batch::Planner(plan, batch::read_planned_cameras(plan, batch::resolve_plan_settings(plan)))
        .plan(inputs);
    plan.planning_seconds = stopwatch.get_seconds();
    return plan;
}

}  // namespace sunlit
