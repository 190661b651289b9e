// The options that say which files are written.
#include <format>

#include "core/scene/options/option_table.hpp"

namespace sunlit {
namespace {

void add_aov(Configuration& target, const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
        throw Error(std::format("'{}' is not LAYER=FILE, such as depth=depth.exr", text));
    }
    const LayerKind kind = get_aov_names().parse(text.substr(0, equals));
    if (std::ranges::contains(target.batch.aovs, kind, &AovRequest::kind)) {
        throw Error(std::format("the layer {} is requested twice", get_aov_names().get_name(kind)));
    }
    target.batch.aovs.push_back({kind, text.substr(equals + 1)});
}

void set_resolution(Configuration& target, const std::string& text) {
    const auto [width, height] = parse_resolution(text, resolution_range);
    target.has_resolution = true;
    target.image.width = width;
    target.image.height = height;
}

}  // namespace

Names<LayerKind> get_aov_names() {
    return {{"depth", "normal", "id", "shadow", "albedo", "shading-normal", "object", "material",
             "mask"}};
}

void add_output_options(std::vector<Option>& table) {
    OptionGroupBuilder files(table, "Output", OptionScope::batch);
    OptionGroupBuilder image(table, "Output", OptionScope::image);
    files
        .add_path({"output", "FILE",
                   "A `.png`, `.jpg`, `.webp`, `.tif`, `.exr` or `.npy` file, a directory, or `-` "
                   "for PNG "
                   "on standard output. It may hold `{model}`, `{path}`, `{frame}` and `{camera}`",
                   "`{model}.png`"},
                  SUNLIT_MEMBER(batch.output_pattern))
        .short_name = "o";

    Option& resolution = image.add({"resolution", "WxH", "The size in pixels", "1920x1080"},
                                   OptionType::resolution, set_resolution);
    resolution.range_text = resolution_range.to_string();
    resolution.validate = [](Configuration& target) {
        resolution_range.check(target.image.width);
        resolution_range.check(target.image.height);
    };

    files
        .add({"aov", "LAYER=FILE",
              "Also write `depth`, `normal`, `id`, `shadow`, `albedo`, `shading-normal`, "
              "`object`, `material` or `mask`, as `.exr`, `.npy`, `.tif` or, for some, `.png`"},
             OptionType::text, add_aov)
        .is_repeatable = true;
    files.add_number({"depth-scale", "FACTOR", "What a depth of 1 becomes in a 16-bit PNG", "1000"},
                     SUNLIT_MEMBER(batch.depth_scale), positive_range);
    files.add_path({"stats", "FILE", "Write counts, times, cameras and diagnostics as JSON"},
                   SUNLIT_MEMBER(batch.statistics_file));
    files.add_flag({"quiet", "", "Print only warnings and errors"}, SUNLIT_MEMBER(batch.is_quiet))
        .short_name = "q";
}

}  // namespace sunlit
