// The options of batches, image tests and speed.
#include <format>
#include <sunlit/threads.hpp>

#include "core/base/text.hpp"
#include "core/scene/options/option_table.hpp"

namespace sunlit {
namespace {

void set_frame_range(Configuration& target, const std::string& text) {
    const std::vector<std::string_view> ends = split_list(text, '-');
    if (ends.size() > 2 || ends.front().empty() || ends.back().empty()) {
        throw Error(std::format("'{}' is not a range such as 0-29, or one frame", text));
    }
    const int first = Range{0, max_frame_count}.check_integer(parse_number(ends.front()));
    const int last = Range{1.0 * first, max_frame_count}.check_integer(parse_number(ends.back()));
    target.batch.frame_range = {first, last};
}

void add_sequence_options(OptionGroupBuilder group) {
    group.add_number({"turntable", "N", "N frames around the model"},
                     SUNLIT_MEMBER(batch.turntable_frame_count), {1, max_frame_count});
    group
        .add_number({"sun-sweep", "N",
                     "N frames from sunrise to sunset on the day of `--sun-at`; without it, at an "
                     "equinox at 45 degrees north"},
                    SUNLIT_MEMBER(batch.sun_sweep_frame_count), {1, max_frame_count})
        .excludes = {"sun-direction", "sun-azimuth", "sun-elevation"};
    group.add({"frames", "A-B", "Only frames A to B, counted from 0"}, OptionType::text,
              set_frame_range);
    group.add_number({"frame-rate", "N", "Frames a second of an animated WebP", "24"},
                     SUNLIT_MEMBER(batch.frames_per_second), {0.01, 60});
    group
        .add_flag({"resume", "", "Skip the images whose files are newer than their inputs"},
                  SUNLIT_MEMBER(batch.resumes))
        .excludes = {"reference"};
    group.add_path({"config", "FILE",
                    "Options for every input, as a scene file without objects. "
                    "`MODEL.sunlit.toml` beside a model overrides them for it"},
                   SUNLIT_MEMBER(batch.config_file));
    group.add_flag({"strict", "", "Exit with 2 after a warning"}, SUNLIT_MEMBER(batch.is_strict));
}

void add_image_test_options(OptionGroupBuilder group) {
    group.add_path({"reference", "FILE", "Exit with 1 if the image differs from this one"},
                   SUNLIT_MEMBER(batch.reference_pattern));
    group
        .add_number({"tolerance", "N", "Levels of 255 by which any channel may differ", "2"},
                    SUNLIT_MEMBER(batch.tolerance_levels), {0, 255})
        .needs = {"reference"};
    group
        .add_number({"tolerance-area", "PERCENT", "The pixels that may differ by more", "0.01"},
                    SUNLIT_MEMBER(batch.tolerance_percent), {0, 100})
        .needs = {"reference"};
    group
        .add_path({"difference", "FILE", "Written on a mismatch, with those pixels in red",
                   "`new_difference.png` for `new.png`"},
                  SUNLIT_MEMBER(batch.difference_pattern))
        .needs = {"reference"};
}

void add_speed_options(OptionGroupBuilder group) {
    group.add_number(
        {"threads", "N", "The number of threads", "all the CPUs that the process may use"},
        SUNLIT_MEMBER(batch.thread_count), {1, max_threads});
    group.add({"isa", "NAME", "One of the instruction sets that `--version` lists", "the best"},
              OptionType::text, [](Configuration& target, const std::string& value) {
                  target.batch.isa = to_lower_case(value);
              });
    group.add_flag({"thorough", "", "Build a better BVH, for many frames of one model"},
                   SUNLIT_MEMBER(batch.is_thorough));
    group.add_number({"repeat", "N", "Render each frame N times and report the fastest", "1"},
                     SUNLIT_MEMBER(batch.repeat_count), {1, 1e6});
}

}  // namespace

void add_batch_options(std::vector<Option>& table) {
    add_sequence_options({table, "Batches", OptionScope::batch});
    add_image_test_options({table, "Image tests", OptionScope::batch});
    add_speed_options({table, "Speed", OptionScope::batch});
}

}  // namespace sunlit
