#include "core/io/point_cloud/text_cells.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "core/base/text.hpp"

namespace sunlit::xyz {
namespace {

constexpr std::size_t max_number_bytes = 400;

/// Replaces typographic minus signs and spaces, and removes a trailing comment or separator.
std::string normalize_cell(std::string_view cell) {
    constexpr std::array<std::array<std::string_view, 2>, 5> replacements{
        {{"\u2212", "-"}, {"\u00a0", " "}, {"\u202f", " "}, {"'", " "}, {byte_order_mark, ""}}};
    std::string text(cell.substr(0, cell.find(" #")));
    for (const auto& [from, to] : replacements) {
        for (std::size_t index = 0; (index = text.find(from, index)) != std::string::npos;) {
            text.replace(index, from.size(), to);
        }
    }
    text.erase(text.find_last_not_of(",; ") + 1);
    return std::string(trim_whitespace(text));
}

/// Whether the character at `index` has one to three digits before it, and exactly three after.
bool is_group_separator(std::string_view text, std::size_t index) {
    const auto count_digits = [](auto&& range) {
        return std::ranges::distance(range | std::views::take_while(is_digit));
    };
    const auto leading_count = count_digits(text.substr(0, index) | std::views::reverse);
    return leading_count >= 1 && leading_count <= 3 && count_digits(text.substr(index + 1)) == 3;
}

}  // namespace

std::string_view CellScanner::read_cell() {
    const char* end = next_;
    const bool has_quotes = *next_ == '"';
    for (bool is_quoted = false; is_quoted ? !is_line_end(*end) : !is_cell_end(*end); ++end) {
        is_quoted = has_quotes && is_quoted != (*end == '"');
    }
    std::string_view cell = trim_whitespace({next_, end});
    if (cell.size() >= 2 && has_quotes && cell.ends_with('"')) {
        cell = trim_whitespace(cell.substr(1, cell.size() - 2));
    }
    finish_cell(end);
    return cell;
}

std::vector<std::string_view> split_cells(const char* line, char delimiter) {
    std::vector<std::string_view> cells;
    for (CellScanner scanner(line, {.delimiter = delimiter}); scanner.has_cell();) {
        cells.push_back(scanner.read_cell());
    }
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    return cells;
}

char find_decimal_mark(std::string_view cell) {
    const std::size_t last = cell.find_last_of(".,");
    if (last == std::string_view::npos || last + 1 == cell.size()) {
        return 0;
    }
    if (cell.find(cell[last]) != last) {
        return cell[last] == '.' ? ',' : '.';
    }
    const bool may_be_grouped = is_group_separator(cell, last) &&
                                cell.find_first_of("., ") == last &&
                                cell[cell.find_first_not_of("+-")] != '0';
    return may_be_grouped ? '\0' : cell[last];
}

std::optional<double> parse_cell(std::string_view cell, char group_mark) {
    if (cell.size() > max_number_bytes) {
        return std::nullopt;
    }
    const std::string text = normalize_cell(cell);
    for (const std::string_view marker : {"na", "n/a", "#n/a", "null", "none"}) {
        if (is_keyword(text, marker)) {
            return std::numeric_limits<double>::quiet_NaN();
        }
    }
    const char decimal_mark = find_decimal_mark(text);
    std::string digits;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char c = text[index];
        const bool is_mark = c == '.' || c == ',';
        if (is_mark && (decimal_mark != 0 ? c == decimal_mark : c != group_mark)) {
            digits += '.';
        } else if (!is_mark && c != ' ') {
            digits += c;
        } else if (digits.contains('.') || !is_group_separator(text, index)) {
            return std::nullopt;
        }
    }
    const std::size_t size = digits.size();
    // `read_decimal` reads ahead by up to eight bytes.
    digits.append(16, '\n');
    double value = 0;
    return read_decimal(digits.data(), value) == digits.data() + size ? std::optional(value)
                                                                      : std::nullopt;
}

}  // namespace sunlit::xyz
