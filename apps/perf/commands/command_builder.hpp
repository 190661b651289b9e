// Declaring commands and options without including CLI11, which compiles slowly.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
}

namespace sunlit::app {

/// A handle to a command. The targets of its options must outlive the parsing.
class CommandBuilder {
public:
    explicit CommandBuilder(CLI::App& command) : command_(&command) {}

    CommandBuilder add_subcommand(const std::string& name, const std::string& description,
                                  const std::string& footer = "");
    void require_subcommand();

    /// Sets the heading under which the help lists the options that follow.
    void start_group(std::string heading) { heading_ = std::move(heading); }

    void add_argument(const std::string& name, std::string& target, const std::string& help,
                      bool is_required = true);
    /// Calls `parse` for each occurrence. An Error that it throws gains the option's name.
    void add_option(const std::string& name, const std::string& form, const std::string& help,
                    const std::function<void(const std::string&)>& parse);
    /// The text must not be empty.
    void add_text(const std::string& name, const std::string& form, std::string& target,
                  const std::string& help);
    void add_flag(const std::string& name, bool& target, const std::string& help);

    /// Collects unknown arguments, and parses the options among them.
    void allow_extra_arguments();
    /// Collects, without parsing them, all arguments from the first unknown one.
    void allow_trailing_arguments();
    [[nodiscard]] std::vector<std::string> get_extra_arguments() const;

    void set_action(std::function<void()> action);

private:
    CLI::App* command_;
    std::string heading_ = "Options";
};

/// Each throws Error if the value is out of range.
int parse_count(std::string_view text, int min, int max);
double parse_seconds(std::string_view text);
/// With or without a percent sign.
double parse_percent(std::string_view text);

}  // namespace sunlit::app
