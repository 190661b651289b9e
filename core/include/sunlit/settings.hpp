// The options of `render` as names and text values: the form that every front end shares.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sunlit {

/// One option as it is typed, such as {"camera-yaw", "30"}. A flag is "true" or "false".
struct Setting {
    std::string name;
    std::string value;
    /// Prefixes error messages, as in "scene.toml:4: yaw". When empty, "--name" does.
    std::string origin;
};

/// A later setting replaces an earlier one of the same name, unless the option is repeatable.
using Settings = std::vector<Setting>;

enum class OptionType : std::uint8_t { flag, number, vector, color, resolution, text, path };

/// What an option controls. `model` options also apply to `info`; `batch` options have no TOML key.
enum class OptionScope : std::uint8_t { image, model, batch };

struct OptionDescription {
    /// Without the leading dashes.
    std::string name;
    /// In Markdown.
    std::string help;
    std::string default_text;
    OptionType type = OptionType::text;
    /// Stands for the value in the help, as in "DEGREES" or "y|z". Empty for a flag.
    std::string value_name;
    /// The valid values of a number, as in "[0.01, 179]". Empty if any finite number is valid.
    std::string range_text;
    /// The heading in the help.
    std::string group;
    OptionScope scope = OptionScope::image;
    /// The dotted TOML key, as in "camera.yaw".
    std::string key;
    /// One letter, or empty.
    std::string short_name;
    /// The name of the flag that sets this one to false, or empty.
    std::string negation;
    bool is_repeatable = false;
};

/// Every option, in the order of the help.
std::vector<OptionDescription> list_options();

}  // namespace sunlit
