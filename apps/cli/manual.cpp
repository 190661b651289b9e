#include "apps/cli/manual.hpp"

#include <CLI/CLI.hpp>
#include <format>

#include "core/base/text.hpp"

namespace sunlit::app {
namespace {

std::vector<const CLI::App*> list_visible_commands(const CLI::App& parent) {
    return parent.get_subcommands([](const CLI::App* app) { return !app->get_group().empty(); });
}

std::vector<const CLI::Option*> list_visible_options(const CLI::App& command) {
    return command.get_options(
        [](const CLI::Option* option) { return !option->get_group().empty(); });
}

std::vector<std::string> list_spellings(const CLI::Option& option) {
    std::vector<std::string> spellings;
    for (const std::string& name : option.get_snames()) {
        spellings.push_back("-" + name);
    }
    for (const std::string& name : option.get_lnames()) {
        spellings.push_back("--" + name);
    }
    return spellings;
}

/// Text that roff prints as it is.
std::string escape_roff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char letter : text) {
        switch (letter) {
            case '\\':
                escaped += "\\e";
                break;
            case '-':
                escaped += "\\-";
                break;
            case '\'':
                escaped += "\\(aq";
                break;
            case '\n':
                escaped += "\n\\&";
                break;
            default:
                escaped += letter;
        }
    }
    return escaped;
}

std::string format_man_section(const CLI::App& command, const std::string& title) {
    std::string page =
        std::format(".SH \"{}\"\n{}\n", escape_roff(title), escape_roff(command.get_description()));
    std::string heading = "Options";
    for (const CLI::Option* option : list_visible_options(command)) {
        if (option->get_group() != heading) {
            heading = option->get_group();
            page += std::format(".SS \"{}\"\n", escape_roff(heading));
        }
        const std::string name = option->nonpositional()
                                     ? std::format("{}", join(list_spellings(*option), ", "))
                                     : option->get_name();
        page +=
            std::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", escape_roff(name),
                        escape_roff(option->get_expected_max() > 0 ? option->get_type_name() : ""),
                        escape_roff(option->get_description()));
    }
    if (!command.get_footer().empty()) {
        page += std::format(".PP\n.nf\n{}\n.fi\n", escape_roff(command.get_footer()));
    }
    for (const CLI::App* inner : list_visible_commands(command)) {
        page += format_man_section(*inner, title + ' ' + inner->get_name());
    }
    return page;
}

/// The branches of a `case` on the words typed so far; the longest command comes first.
std::string format_completion_cases(const CLI::App& command, const std::string& words) {
    std::string cases;
    std::vector<std::string> names;
    for (const CLI::App* inner : list_visible_commands(command)) {
        cases += format_completion_cases(*inner, words + inner->get_name() + ' ');
        names.push_back(inner->get_name());
    }
    std::vector<std::string> options;
    for (const CLI::Option* option : list_visible_options(command)) {
        const std::vector<std::string> spellings = list_spellings(*option);
        options.insert(options.end(), spellings.begin(), spellings.end());
        std::string choices = option->get_type_name();
        if (!spellings.empty() && choices.find('|') != std::string::npos) {
            std::replace(choices.begin(), choices.end(), '|', ' ');
            cases +=
                std::format("    '{}'*'{} ') words='{}' ;;\n", words, spellings.back(), choices);
        }
    }
    return cases + std::format("    '{}'*) words='{}' options='{}' ;;\n", words, join(names, " "),
                               join(options, " "));
}

}  // namespace

std::string format_man_page(const CLI::App& program) {
    return std::format(R"(.TH SUNLIT 1 "" "sunlit {0}"
.nh
.ad l
.SH NAME
{1} \- sun-lit, shadowed images of meshes, terrain and point clouds
.SH SYNOPSIS
.B {1}
.I command
.RI [ arguments ]
{2}.SH "EXIT STATUS"
0 when done; 1 when a check failed; 2 for bad usage, input or output;
3 when compare could not decide; 130 when interrupted.
)",
                       SUNLIT_VERSION, program.get_name(),
                       format_man_section(program, program.get_name()));
}

std::string format_bash_completion(const CLI::App& program) {
    return std::format(R"(# Bash completion for {0}. Where nothing matches, file names are offered.
_sunlit() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words='' options=''
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{1}  esac
  [[ $current == -* ]] && words=$options
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _sunlit {0}
)",
                       program.get_name(), format_completion_cases(program, ""));
}

std::string format_option_reference() {
    std::string page = R"(# Options

The options of [`sunlit render`](command-line.md), and their keys in [TOML files](scene-files.md).
`sunlit option-reference` prints this page.
)";
    std::string heading;
    for (const OptionDescription& option : list_options()) {
        if (option.group != heading) {
            heading = option.group;
            page += std::format(
                "\n## {}\n\n| Option | Key | Meaning | Default |\n|---|---|---|---|\n", heading);
        }
        std::string spellings =
            option.short_name.empty() ? "" : std::format("`-{}`, ", option.short_name);
        spellings += std::format("`--{}{}{}`", option.name, option.value_name.empty() ? "" : " ",
                                 option.value_name | std::views::split('|') |
                                     std::views::join_with(std::string_view("\\|")) |
                                     std::ranges::to<std::string>());
        spellings += option.negation.empty() ? "" : std::format(", `--{}`", option.negation);
        page += std::format("| {} | {} | {}{}{} | {} |\n", spellings,
                            option.key.empty() ? "" : '`' + option.key + '`', option.help,
                            option.range_text.empty() ? "" : "; in " + option.range_text,
                            option.is_repeatable ? "; may be repeated" : "", option.default_text);
    }
    return page;
}

}  // namespace sunlit::app
