// The options that change how a model is read, or edit it afterward.
#include <format>

#include "core/base/text.hpp"
#include "core/scene/options/option_table.hpp"

namespace sunlit {
namespace {

void set_up(Configuration& target, const std::string& value) {
    const std::size_t index = find_name_index(value, {"auto", "x", "y", "z", "-x", "-y", "-z"});
    target.edits.detects_up = index == 0;
    target.edits.up = index == 0 ? std::nullopt : std::optional(get_up_names().parse(value));
}

/// A color, or the name of a material with an optional ":COLOR".
Material parse_material(std::string_view text, Preset preset) {
    const std::size_t colon = text.find(':');
    const std::vector<std::string> names{"clay", "plastic", "metal", "glass"};
    const std::string name = to_lower_case(trim_whitespace(text.substr(0, colon)));
    if (colon == std::string_view::npos && !std::ranges::contains(names, name)) {
        try {
            return {.color = parse_color(text, preset)};
        } catch (const Error& error) {
            throw Error(
                std::format("{}; the named materials are {}", error.what(), join(names, ", ")));
        }
    }
    Material material =
        std::array{make_clay_material(), make_plastic_material(), make_metal_material(),
                   make_glass_material()}[find_name_index(name, names)];
    if (colon != std::string_view::npos) {
        material.color = parse_color(text.substr(colon + 1), preset);
    }
    return material;
}

void add_material_override(Configuration& target, const std::string& value) {
    const std::size_t equals = value.rfind('=');
    if (equals == std::string::npos) {
        throw Error(
            std::format("'{}' is not GLOB=SPEC, such as '*=metal' or 'roof*=clay:red'", value));
    }
    target.edits.parts.materials.emplace_back(
        value.substr(0, equals), parse_material(value.substr(equals + 1), target.image.preset));
}

void add_part_options(OptionGroupBuilder group) {
    group
        .add({"include", "GLOB", "Only the parts whose name, or an ancestor's, matches"},
             OptionType::text,
             [](Configuration& target, const std::string& value) {
                 target.edits.parts.include_globs.push_back(value);
             })
        .is_repeatable = true;
    group
        .add({"exclude", "GLOB", "Leave out the parts whose name, or an ancestor's, matches"},
             OptionType::text,
             [](Configuration& target, const std::string& value) {
                 target.edits.parts.exclude_globs.push_back(value);
             })
        .is_repeatable = true;
    group
        .add({"material", "GLOB=SPEC",
              "Give those parts a color, or `clay`, `plastic`, `metal` or `glass` with an optional "
              "`:COLOR`"},
             OptionType::text, add_material_override)
        .is_repeatable = true;
    group.add({"color-by", "rgb|height|intensity|class|part", "Color the model by this attribute",
               "`rgb`"},
              OptionType::text, [](Configuration& target, const std::string& value) {
                  target.edits.color_by =
                      Names<ColorBy>{{"rgb", "height", "intensity", "class", "part"}}.parse(value);
                  target.edits.parts.colors_by_part = target.edits.color_by == ColorBy::part;
              });
}

}  // namespace

Names<Up> get_up_names() { return {{"y", "z", "x", "-x", "-y", "-z"}}; }

void add_model_options(std::vector<Option>& table) {
    OptionGroupBuilder model(table, "Model", OptionScope::model);
    model
        .add({"up", "auto|x|y|z|-x|-y|-z",
              "The axis that points to the sky; `auto` infers it from the model",
              "by format, or `auto`"},
             OptionType::text, set_up)
        .key = "up";
    add_part_options(model);
    OptionGroupBuilder(table, "Model", OptionScope::batch)
        .add_flag({"merge", "", "All inputs form one scene, each at its own coordinates"},
                  SUNLIT_MEMBER(batch.merges));

    OptionGroupBuilder points(table, "Point clouds", OptionScope::model);
    points.add_number({"point-radius", "SIZE", "The radius of every point", "from their spacing"},
                      SUNLIT_MEMBER(edits.point_radius), positive_range);
    points.add_choice(
        {"point-shape", "", "`auto` draws discs on surfaces, unless the radius is set", "`auto`"},
        SUNLIT_MEMBER(edits.point_shape), Names<PointShape>{{"auto", "sphere", "disc"}});

    OptionGroupBuilder height_maps(table, "Height maps", OptionScope::model);
    height_maps.add_number({"cell-size", "LENGTH", "The distance between samples", "from the file"},
                           SUNLIT_MEMBER(load.cell_size), positive_range);
    height_maps.add_number({"height-scale", "LENGTH", "The height of a value of 1",
                            "from the file, else a natural relief"},
                           SUNLIT_MEMBER(load.height_scale));
}

}  // namespace sunlit
