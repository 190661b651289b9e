#include "apps/perf/commands/command_builder.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <new>
#include <sunlit/error.hpp>

#include "core/base/error_context.hpp"
#include "core/base/parse_value.hpp"

namespace sunlit::app {

CommandBuilder CommandBuilder::add_subcommand(const std::string& name,
                                              const std::string& description,
                                              const std::string& footer) {
    return CommandBuilder(*command_->add_subcommand(name, description)->footer(footer));
}

void CommandBuilder::require_subcommand() { command_->require_subcommand(1); }

void CommandBuilder::add_argument(const std::string& name, std::string& target,
                                  const std::string& help, bool is_required) {
    command_->add_option(name, target, help)->required(is_required);
}

void CommandBuilder::add_option(const std::string& name, const std::string& form,
                                const std::string& help,
                                const std::function<void(const std::string&)>& parse) {
    const auto parse_all = [name, parse](const CLI::results_t& texts) {
        with_error_context(name.substr(name.find("--")),
                           [&] { std::ranges::for_each(texts, parse); });
        return true;
    };
    command_->add_option(name, parse_all, help)
        ->type_name(form)
        ->group(heading_)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void CommandBuilder::add_text(const std::string& name, const std::string& form, std::string& target,
                              const std::string& help) {
    add_option(name, form, help, [&target](const std::string& text) {
        if (text.empty()) {
            throw Error("the value is empty");
        }
        target = text;
    });
}

void CommandBuilder::add_flag(const std::string& name, bool& target, const std::string& help) {
    command_->add_flag_callback(name, [&target] { target = true; }, help)->group(heading_);
}

void CommandBuilder::allow_extra_arguments() { command_->allow_extras(); }

void CommandBuilder::allow_trailing_arguments() { command_->prefix_command(); }

std::vector<std::string> CommandBuilder::get_extra_arguments() const {
    return command_->remaining();
}

void CommandBuilder::set_action(std::function<void()> action) {
    command_->callback([action = std::move(action)] {
        try {
            action();
        } catch (const std::bad_alloc&) {
            throw Error("out of memory; the inputs are too large for this process's limit");
        }
    });
}

int parse_count(std::string_view text, int min, int max) {
    return Range{static_cast<double>(min), static_cast<double>(max)}.check_integer(
        parse_number(text));
}

double parse_seconds(std::string_view text) {
    return Range{0, 1e6, true}.check(parse_number(text));
}

double parse_percent(std::string_view text) {
    text.remove_suffix(text.ends_with('%') ? 1 : 0);
    return Range{0, 1e4, true}.check(parse_number(text));
}

}  // namespace sunlit::app
