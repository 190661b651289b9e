#include "core/scene/options/option_table.hpp"

#include <algorithm>
#include <sunlit/error.hpp>

#include "core/base/text.hpp"

namespace sunlit {
namespace {

std::string make_toml_key(std::string name) {
    std::ranges::replace(name, '-', '_');
    if (name.starts_with("camera_") || name.starts_with("sun_")) {
        name[name.find('_')] = '.';
        return name;
    }
    return "render." + name;
}

}  // namespace

Option& OptionGroupBuilder::add(const Text& text, OptionType type, decltype(Option::apply) apply) {
    return table_.emplace_back(
        OptionDescription{.name = text.name,
                          .help = text.help,
                          .default_text = text.default_text,
                          .type = type,
                          .value_name = text.value_name,
                          .group = heading_,
                          .scope = scope_,
                          .key = scope_ == OptionScope::batch ? "" : make_toml_key(text.name)},
        std::move(apply));
}

Option& OptionGroupBuilder::add_vector(const Text& text, Member<std::optional<Vec3>> member) {
    Option& option =
        add(text, OptionType::vector, [member](Configuration& target, const std::string& value) {
            member(target) = parse_vector(value);
        });
    option.validate = [member](Configuration& target) {
        check_finite(member(target).value_or(Vec3{}));
    };
    return option;
}

Option& OptionGroupBuilder::add_color(const Text& text, Member<std::optional<Color>> member,
                                      Range range) {
    Option& option =
        add(text, OptionType::color, [=](Configuration& target, const std::string& value) {
            member(target) = parse_color(value, target.image.preset, range);
        });
    option.validate = [=](Configuration& target) {
        const Color color = member(target).value_or(Color{});
        check_color({color.r, color.g, color.b}, range);
    };
    return option;
}

Option& OptionGroupBuilder::add_path(const Text& text, Member<std::string> member) {
    return add(text, OptionType::path, [member](Configuration& target, const std::string& value) {
        if (value.empty()) {
            throw Error("the file name is empty");
        }
        member(target) = value;
    });
}

std::string OptionGroupBuilder::format_choices(const std::vector<std::string>& names) {
    return join(names, "|");
}

const std::vector<Option>& get_option_table() {
    static const std::vector<Option> table = [] {
        std::vector<Option> rows;
        add_output_options(rows);
        add_appearance_options(rows);
        add_view_options(rows);
        add_model_options(rows);
        add_map_options(rows);
        add_batch_options(rows);
        return rows;
    }();
    return table;
}

const Option* find_option(std::string_view name) {
    const auto found = std::ranges::find(get_option_table(), name, &Option::name);
    return found == get_option_table().end() ? nullptr : &*found;
}

std::vector<OptionDescription> list_options() {
    return {get_option_table().begin(), get_option_table().end()};
}

}  // namespace sunlit
