#include "apps/perf/report/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <format>
#include <utility>

namespace sunlit::bench {
namespace {

constexpr char32_t invalid_code_point = 0xffff;

/// The first code point of the non-empty `text`, and its length in bytes.
std::pair<char32_t, std::size_t> decode_utf8(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t length = std::countl_one(lead);
    if (length == 0) {
        return {lead, 1};
    }
    bool is_valid = length >= 2 && length <= 4 && length <= text.size();
    char32_t code = lead & (0x7f >> length);
    for (std::size_t index = 1; is_valid && index < length; ++index) {
        is_valid = (text[index] & 0xc0) == 0x80;
        code = code << 6 | (text[index] & 0x3f);
    }
    constexpr std::array<char32_t, 5> min_code{0, 0, 0x80, 0x800, 0x10000};
    if (!is_valid || code < min_code[length] || code > 0x10ffff || (code & ~0x7ffU) == 0xd800) {
        return {invalid_code_point, 1};
    }
    return {code, length};
}

}  // namespace

TimeUnit select_time_unit(double seconds) {
    for (const TimeUnit unit : {TimeUnit{"s", 1}, TimeUnit{"ms", 1e-3}, TimeUnit{"us", 1e-6}}) {
        if (seconds >= unit.seconds) {
            return unit;
        }
    }
    return {"ns", 1e-9};
}

std::string format_magnitude(double value) {
    return std::format("{:.{}f}", value, value < 10 ? 2 : int{value < 100});
}

std::string format_seconds(double seconds) {
    const TimeUnit unit = select_time_unit(seconds);
    return format_magnitude(seconds / unit.seconds) + ' ' + unit.name;
}

double convert_to_percent(double log_ratio) {
    // The bounds of a very wide interval would overflow.
    return 100 * std::expm1(std::min(log_ratio, 25.0));
}

std::string format_change(double log_ratio) {
    const double percent = convert_to_percent(log_ratio);
    return std::format("{:+.{}f}%", percent, std::abs(percent) < 10 ? 2 : 1);
}

std::string abbreviate_commit(const std::string& commit) {
    const bool is_hash = commit.find_first_not_of("0123456789abcdef") == std::string::npos;
    return is_hash && commit.size() >= 12 ? commit.substr(0, 7) : commit;
}

std::string sanitize_line(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto [code, length] = decode_utf8(text);
        if (code < 0x20 || (code >= 0x7f && code < 0xa0)) {
            result += ' ';
        } else if (code == 0xfffe || code == invalid_code_point) {
            result += '?';
        } else {
            result += text.substr(0, length);
        }
        text.remove_prefix(length);
    }
    return result;
}

std::string escape_xml(std::string_view text) {
    std::string result;
    for (const char c : sanitize_line(text)) {
        if (std::string_view("<>&\"'").contains(c)) {
            result += std::format("&#{};", static_cast<int>(c));
        } else {
            result += c;
        }
    }
    return result;
}

std::string escape_characters(std::string_view text, std::string_view special_characters) {
    std::string result;
    for (const char c : text) {
        if (special_characters.contains(c)) {
            result += '\\';
        }
        result += c;
    }
    return result;
}

std::string escape_markdown(std::string_view text) {
    return escape_characters(sanitize_line(text), "\\`*_[]<>|&~#!$@");
}

std::string escape_csv(std::string_view text) {
    const bool is_formula = text.find_first_of("=+-@ \t\r") == 0;
    std::string result = is_formula ? "\"'" : "\"";
    for (const char c : sanitize_line(text)) {
        result.append(c == '"' ? 2 : 1, c);
    }
    return result + '"';
}

std::string format_table(const Table& rows, std::string_view alignment) {
    std::vector<std::size_t> widths(alignment.size());
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], std::formatted_size("{}", row[column]));
        }
    }
    std::string result;
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string cell = sanitize_line(row[column]);
            result += alignment[column] == '<' ? std::format("{:<{}}  ", cell, widths[column])
                                               : std::format("{:>{}}  ", cell, widths[column]);
        }
        result.erase(result.find_last_not_of(' ') + 1);
        result += '\n';
    }
    return result;
}

}  // namespace sunlit::bench
