// Formatting numbers, and escaping users' text for each output format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sunlit::bench {

struct TimeUnit {
    const char* name;
    double seconds;
};
TimeUnit select_time_unit(double seconds);

/// Three significant digits from 1 to 999; two decimals below.
std::string format_magnitude(double value);
/// Such as "12.3 ms".
std::string format_seconds(double seconds);
/// A log-ratio as a percentage.
double convert_to_percent(double log_ratio);
/// A log-ratio as a signed percentage, such as "+1.25%".
std::string format_change(double log_ratio);
/// Abbreviates a commit hash, and returns any other identifier as it is.
std::string abbreviate_commit(const std::string& commit);

/// Replaces control characters and invalid UTF-8, so that the text is one printable line.
std::string sanitize_line(std::string_view text);
/// For the content or attributes of XML, SVG and HTML.
std::string escape_xml(std::string_view text);
std::string escape_markdown(std::string_view text);
/// A quoted cell that spreadsheets do not evaluate as a formula.
std::string escape_csv(std::string_view text);
/// `text` with a backslash before each of `special_characters`.
std::string escape_characters(std::string_view text, std::string_view special_characters);

using Table = std::vector<std::vector<std::string>>;
/// Aligned columns: `alignment` has a '<' or a '>' for each.
std::string format_table(const Table& rows, std::string_view alignment);

}  // namespace sunlit::bench
