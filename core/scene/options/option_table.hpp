// The one table of options. It drives the command line, TOML files, validation and the reference.
#pragma once

#include <functional>
#include <string_view>

#include "core/base/parse_value.hpp"
#include "core/scene/options/configuration.hpp"

namespace sunlit {

inline constexpr Range resolution_range{1, max_resolution};
/// Wide enough for any number of turns, and so not worth stating in the reference.
inline constexpr Range angle_range{-1e6, 1e6};

struct Option : OptionDescription {
    /// Parses and stores a value. Throws Error.
    std::function<void(Configuration&, const std::string&)> apply;
    /// Throws Error if the stored value is invalid. Empty if the type admits no invalid value.
    std::function<void(Configuration&)> validate;
    /// Names of the options that must not, or must, be in the same layer of settings.
    std::vector<std::string> excludes;
    std::vector<std::string> needs;
};

const std::vector<Option>& get_option_table();

/// Null if there is no option of that name.
const Option* find_option(std::string_view name);

/// The accessor of a member of Configuration, for the functions of OptionGroupBuilder.
#define SUNLIT_MEMBER(member) \
    (+[](Configuration& configuration) -> auto& { return configuration.member; })

/// Appends rows under one heading. A row's TOML key follows from its name: `camera-yaw` is
/// `camera.yaw`, and `cell-size` is `render.cell_size`. Each reference that is returned is valid
/// until the next row is added.
class OptionGroupBuilder {
public:
    template <class T>
    using Member = T& (*)(Configuration&);

    /// What the help says about an option.
    struct Text {
        const char* name;
        std::string value_name;
        const char* help;
        const char* default_text = "";
    };

    OptionGroupBuilder(std::vector<Option>& table, const char* heading, OptionScope scope)
        : table_(table), heading_(heading), scope_(scope) {}

    Option& add(const Text& text, OptionType type, decltype(Option::apply) apply);

    template <class T>
    Option& add_flag(const Text& text, Member<T> member, const char* negation = "") {
        Option& option =
            add(text, OptionType::flag, [member](Configuration& target, const std::string& value) {
                member(target) = parse_boolean(value);
            });
        option.negation = negation;
        return option;
    }

    /// For a member of type int or double, or an optional one.
    template <class T>
    Option& add_number(const Text& text, Member<T> member, Range range = {}) {
        Option& option =
            add(text, OptionType::number, [=](Configuration& target, const std::string& value) {
                if constexpr (std::is_same_v<decltype(std::optional(T{})), std::optional<int>>) {
                    member(target) = range.check_integer(parse_number(value));
                } else {
                    member(target) = range.check(parse_number(value));
                }
            });
        option.range_text = range.min == angle_range.min ? "" : range.to_string();
        option.validate = [=](Configuration& target) {
            if (const std::optional<double> value = member(target)) {
                range.check(*value);
            }
        };
        return option;
    }

    /// The value name lists the choices.
    template <class T, class Enum>
    Option& add_choice(Text text, Member<T> member, const Names<Enum>& names) {
        text.value_name = format_choices(names.names);
        return add(text, OptionType::text, [=](Configuration& target, const std::string& value) {
            member(target) = names.parse(value);
        });
    }

    Option& add_vector(const Text& text, Member<std::optional<Vec3>> member);
    Option& add_color(const Text& text, Member<std::optional<Color>> member,
                      Range range = unit_range);
    /// In a TOML file, a value with an extension is relative to that file.
    Option& add_path(const Text& text, Member<std::string> member);

private:
    static std::string format_choices(const std::vector<std::string>& names);

    std::vector<Option>& table_;
    const char* heading_;
    OptionScope scope_;
};

// The sections of the table, each in a file of its name.
void add_output_options(std::vector<Option>& table);
void add_appearance_options(std::vector<Option>& table);
void add_view_options(std::vector<Option>& table);
void add_model_options(std::vector<Option>& table);
void add_map_options(std::vector<Option>& table);
void add_batch_options(std::vector<Option>& table);

Names<Preset> get_preset_names();
Names<Up> get_up_names();
Names<LayerKind> get_aov_names();

}  // namespace sunlit
