#include "apps/perf/benchmark/fixture.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <format>
#include <sunlit/load.hpp>
#include <sunlit/save.hpp>
#include <sunlit/settings.hpp>
#include <utility>

#include "core/base/parse_value.hpp"

namespace sunlit::bench {

const char* get_name(Phase phase) {
    constexpr std::array names{"load", "build", "render", "write", "total"};
    return names.at(std::to_underlying(phase));
}

std::vector<std::string> list_preset_names() {
    const std::vector<OptionDescription> options = list_options();
    const std::string& choices =
        std::ranges::find(options, "preset", &OptionDescription::name)->value_name;
    const std::vector<std::string_view> names = split_list(choices, '|');
    return {names.begin(), names.end()};
}

RenderOptions BenchOptions::make_render_options(const Scene& scene, Preset default_preset,
                                                int default_width) const {
    return {.width = width > 0 ? width : default_width,
            .height = height > 0 ? height : default_width * 9 / 16,
            .preset = preset.value_or(default_preset),
            .camera = scene.options.camera,
            .sun = {.direction = scene.options.sun.direction}};
}

BenchmarkFixture::BenchmarkFixture(Scene scene, const RenderOptions& render_options,
                                   const BenchOptions& options)
    : scene_(std::move(scene)),
      file_(options.input),
      options_(render_options),
      prepared_(scene_, {.isa = options.isa}),
      image_(options_.width, options_.height, PixelFormat::rgb8),
      report_(render(prepared_, options_, canvas_of(image_),
                     {.warn = options.warn, .measure = true})) {}

void BenchmarkFixture::run_phase(Phase phase) {
    const auto includes_phase = [&](Phase part) { return phase == part || phase == Phase::total; };
    if (includes_phase(Phase::load) && !file_.empty()) {
        scene_ = load(file_);
    }
    if (includes_phase(Phase::build)) {
        prepared_ = PreparedScene(scene_, {.isa = prepared_.isa()});
    }
    if (includes_phase(Phase::render)) {
        render(prepared_, options_, canvas_of(image_));
    }
    if (includes_phase(Phase::write)) {
        save(image_, "/dev/null");
    }
}

void BenchmarkFixture::warm_memory(Phase phase) {
    // A phase allocates its result before it frees the previous one, so it needs room for two.
    for (int round = 0; round < 2; ++round) {
        for (const Phase part : {Phase::load, Phase::build}) {
            if (phase == part || phase == Phase::total) {
                run_phase(part);
            }
        }
    }
    if (phase == Phase::render && options_.preset != Preset::plain) {
        // Another benchmark may have rebuilt the scene, and so emptied its caches.
        prepared_.warm_up(options_);
    }
}

bool BenchmarkFixture::has_only_triangles() const {
    return std::ranges::all_of(scene_.objects, [](const Object& object) {
        const auto* mesh = std::get_if<std::shared_ptr<const Mesh>>(&object.geometry);
        return mesh != nullptr && !(*mesh)->triangles.empty();
    });
}

Fingerprint BenchmarkFixture::make_fingerprint(Phase phase) const {
    if (phase != Phase::render && phase != Phase::total) {
        return {};
    }
    const WorkCounters& work = report_.counters;
    std::map<std::string, std::uint64_t> counters{{"camera_rays", work.camera_rays},
                                                  {"shadow_rays", work.shadow_rays},
                                                  {"boxes", work.boxes},
                                                  {"triangles", work.triangles},
                                                  {"field_evaluations", work.field_evaluations}};
    // Google Benchmark divides by a counter's mean, and strict JSON parsers reject the NaN.
    std::erase_if(counters, [](const auto& counter) { return counter.second == 0; });
    return {counters,
            std::format("{:08x}", libdeflate_crc32(0, image_.pixels.data(), image_.pixels.size()))};
}

}  // namespace sunlit::bench
