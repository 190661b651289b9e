// The options of shading and sampling.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>

#include "core/base/text.hpp"
#include "core/scene/options/option_table.hpp"

namespace sunlit {
namespace {

constexpr Range exposure_range{-20, 20};
constexpr Range coordinate_range{-1e30, 1e30};

void set_environment(Configuration& target, const std::string& value) {
    const Names<EnvironmentPreset> names{{"studio", "sky", "overcast"}};
    const bool is_file = std::filesystem::path(value).has_extension();
    target.environment_file = is_file ? value : "";
    target.image.environment.source = is_file ? EnvironmentPreset::studio : names.parse(value);
}

void validate_environment(Configuration& target) {
    const auto* const pointer =
        std::get_if<std::shared_ptr<const EnvironmentImage>>(&target.image.environment.source);
    if (pointer == nullptr) {
        return;
    }
    const EnvironmentImage* const image = pointer->get();
    if (image == nullptr || image->width < 1 || image->height < 1 ||
        image->texels.size() != std::size_t(image->width) * image->height) {
        throw Error("an image that is null, or whose texel count is not width times height");
    }
    const auto is_invalid = [](Color texel) {
        return !(std::min({texel.r, texel.g, texel.b}) >= 0 &&
                 std::isfinite(texel.r + texel.g + texel.b));
    };
    if (std::ranges::any_of(image->texels, is_invalid)) {
        throw Error("an image with a texel that is negative or not finite");
    }
}

void set_exposure(Configuration& target, const std::string& value) {
    target.image.exposure = to_lower_case(value) == "auto"
                                ? std::nullopt
                                : std::optional(exposure_range.check(parse_number(value)));
}

void set_section(Configuration& target, const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
        throw Error(std::format("'{}' is not AXIS=VALUE, such as z=2.5 or -x=0", text));
    }
    const Names<int> axes{{"x", "y", "z", "-x", "-y", "-z"}};
    const int axis = axes.parse(std::string(trim_whitespace(text.substr(0, equals))));
    target.image.section =
        Section{axis % 3, coordinate_range.check(parse_number(text.substr(equals + 1))), axis >= 3};
}

void validate_section(Configuration& target) {
    const Section section = target.image.section.value_or(Section{});
    Range{0, 2}.check(section.axis);
    coordinate_range.check(section.value);
}

void add_lighting_options(std::vector<Option>& table) {
    OptionGroupBuilder group(table, "Lighting", OptionScope::image);
    group
        .add({"environment", "studio|sky|overcast|FILE",
              "What lights the scene besides the sun; a file is `.hdr` or `.exr`", "`studio`"},
             OptionType::path, set_environment)
        .validate = validate_environment;
    group.add_number({"environment-rotation", "DEGREES", "Clockwise from above", "0"},
                     SUNLIT_MEMBER(image.environment.rotation_degrees), angle_range);
    group.add_number({"bounces", "N", "Of indirect light; 0 uses a quick estimate",
                      "16 under `fine`; 8 in interiors under `standard`"},
                     SUNLIT_MEMBER(image.bounces), {0, max_bounces});
    group
        .add({"exposure", "STOPS|auto", "0 suits a sunlit exterior; `auto` brightens interiors",
              "`auto`"},
             OptionType::text, set_exposure)
        .validate = [](Configuration& target) {
        exposure_range.check(target.image.exposure.value_or(0));
    };
    group.add_number({"sun-radius", "DEGREES", "How soft shadows are", "1.5 under `fine`, else 0"},
                     SUNLIT_MEMBER(image.sun.radius_degrees), {0, 45});
}

}  // namespace

Names<Preset> get_preset_names() { return {{"plain", "standard", "fine", "unlit"}}; }

void add_appearance_options(std::vector<Option>& table) {
    OptionGroupBuilder group(table, "Appearance", OptionScope::image);
    group.add_choice(
        {"preset", "", "Textbook shading, a finished image, softer and indirect light, or none",
         "`standard`"},
        SUNLIT_MEMBER(image.preset), get_preset_names());
    group.add_color(
        {"color", "COLOR",
         "Replaces all colors and textures: a CSS name, `'#rrggbb'`, or `r,g,b` from 0 to 1"},
        SUNLIT_MEMBER(image.color));
    group
        .add({"background", "COLOR", "A color, `transparent` or `environment`", "by preset"},
             OptionType::color,
             [](Configuration& target, const std::string& value) {
                 target.image.background = to_lower_case(value) == "environment"
                                               ? Background{.shows_environment = true}
                                               : parse_background(value, target.image.preset);
             })
        .validate = [](Configuration& target) {
        const Color color = target.image.background.value_or(Background{}).color;
        check_color({color.r, color.g, color.b});
    };
    group.add_flag({"ground", "", "A floor that catches the shadow", "by preset"},
                   SUNLIT_MEMBER(image.ground), "no-ground");
    group
        .add_number({"ground-height", "VALUE", "Along the up axis", "the lowest point"},
                    SUNLIT_MEMBER(image.ground_height), coordinate_range)
        .range_text = "";
    group.add_flag({"shadows", "", "The sun's shadows", "on"}, SUNLIT_MEMBER(image.shadows),
                   "no-shadows");
    group.add_number({"samples", "N", "Camera rays for each pixel", "by preset"},
                     SUNLIT_MEMBER(image.samples), {1, max_samples});
    group.add_choice({"normals", "", "How marched surfaces get their normals", "`auto`"},
                     SUNLIT_MEMBER(image.normals), Names<Normals>{{"auto", "rays", "gradient"}});
    group.add_flag({"edges", "", "Draw outlines and creases"}, SUNLIT_MEMBER(image.edges));
    group
        .add({"section", "AXIS=VALUE",
              "Cut away what lies above a value, as in `z=2.5`, or below it, as in `-z=2.5`"},
             OptionType::text, set_section)
        .validate = validate_section;
    group.add_flag({"section-shadows", "", "What a section cuts away still blocks light"},
                   SUNLIT_MEMBER(image.section_shadows));
    add_lighting_options(table);
}

}  // namespace sunlit
