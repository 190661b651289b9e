// Presenting the option table through CLI11.
#include <CLI/CLI.hpp>

#include "apps/cli/commands.hpp"

namespace sunlit::app {
namespace {

std::string format_help(const OptionDescription& option) {
    std::string help = option.help + (option.is_repeatable ? "; may be repeated" : "");
    if (!option.default_text.empty()) {
        help += " (default: " + option.default_text + ')';
    }
    std::erase(help, '`');
    constexpr std::size_t max_line_length = 72;
    for (std::size_t start = 0; help.size() - start > max_line_length;) {
        start = help.rfind(' ', start + max_line_length);
        help[start++] = '\n';
    }
    return help;
}

void bind_option(CLI::App& command, const OptionDescription& option, Settings& settings) {
    const std::string spellings =
        (option.short_name.empty() ? "" : '-' + option.short_name + ',') + "--" + option.name;
    if (option.type != OptionType::flag) {
        const auto append_values = [&settings, name = option.name](const CLI::results_t& values) {
            for (const std::string& value : values) {
                settings.emplace_back(name, value);
            }
            return true;
        };
        command.add_option(spellings, append_values, format_help(option))
            ->type_name(option.value_name)
            ->group(option.group)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
        return;
    }
    const auto add_flag = [&](const std::string& flag, const char* value, const std::string& help) {
        const auto append_value = [&settings, name = option.name, value] {
            settings.emplace_back(name, value);
        };
        return command.add_flag_callback(flag, append_value, help)->group(option.group);
    };
    CLI::Option* const positive = add_flag(spellings, "true", format_help(option));
    if (!option.negation.empty()) {
        add_flag("--" + option.negation, "false", "The opposite of --" + option.name)
            ->excludes(positive);
    }
}

}  // namespace

std::shared_ptr<const Arguments> bind_arguments(CLI::App& command,
                                                bool (*is_included)(const OptionDescription&)) {
    const auto arguments = std::make_shared<Arguments>();
    command
        .add_option("INPUT", arguments->inputs,
                    "Meshes, point clouds, height maps, scene files or directories")
        ->type_name("")
        ->required();
    for (const OptionDescription& option : list_options()) {
        if (is_included(option)) {
            bind_option(command, option, arguments->settings);
        }
    }
    return arguments;
}

}  // namespace sunlit::app
