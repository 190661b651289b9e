#include "core/io/mesh/text_scan.hpp"

#include <fast_float/fast_float.h>

#include <format>
#include <limits>

#include "core/base/text.hpp"

namespace sunlit {
namespace {

/// `prefix` holds no line end, so the comparison stops within the line.
bool has_prefix(const char* text, std::string_view prefix) {
    return std::mismatch(prefix.begin(), prefix.end(), text).first == prefix.end();
}

bool is_row_end(char c) { return is_line_end(c) || c == '#'; }

/// "1.5,2,3", as fast as a row with blanks. Null for anything else.
const char* read_comma_row(const char* text, NumberRow& row) {
    for (row.count = 0; row.count < row.values.size(); ++text) {
        text = read_decimal(text, row.values[row.count++]);
        if (text == nullptr || *text != ',') {
            return text != nullptr && is_line_end(*text) ? text : nullptr;
        }
    }
    return nullptr;
}

struct Punctuation {
    char point = '.';
    /// A blank if the cells have no other delimiter.
    char separator = ' ';
};

/// Commas are decimal marks when another character separates the numbers, as in "1,5 2,5" or
/// "1,5;2".
Punctuation detect_punctuation(const char* text, const char* end) {
    Punctuation punctuation;
    bool quoted = false;
    bool inner_comma = false;
    bool outer_comma = false;
    bool blank_between_numbers = false;
    for (text = skip_extended_blanks(text, end); !is_row_end(*text);) {
        const char* const next = skip_extended_blanks(text + 1, end);
        quoted = quoted != (*text == '"');
        punctuation.separator = *text == ';' ? ';' : punctuation.separator;
        if (*text == ',' && quoted) {
            punctuation.point = is_digit(text[1]) ? ',' : punctuation.point;
        } else if (*text == ',') {
            (is_digit(text[1]) ? inner_comma : outer_comma) = true;
        }
        blank_between_numbers |= !quoted && next != text + 1 && is_digit(*text) &&
                                 (is_digit(*next) || *next == '-' || *next == '+');
        text = next;
    }
    if (inner_comma && (blank_between_numbers || punctuation.separator == ';')) {
        punctuation.point = ',';
    } else if ((inner_comma || outer_comma) && punctuation.separator != ';') {
        punctuation.separator = ',';
    }
    return punctuation;
}

/// Returns the end of the cell, or null if it is not one number.
const char* read_cell(const char* text, const char* end, Punctuation punctuation, double& value) {
    if (*text == '"') {
        text = read_decimal(text + 1, value, punctuation.point);
        return text != nullptr && *text == '"' ? text + 1 : nullptr;
    }
    text = read_decimal(text, value, punctuation.separator == ',' ? '.' : punctuation.point);
    const bool ends = text != nullptr && (*text == punctuation.separator || is_row_end(*text) ||
                                          skip_extended_blanks(text, end) != text);
    return ends ? text : nullptr;
}

}  // namespace

const char* skip_extended_blanks(const char* text, const char* end) {
    constexpr std::string_view no_break_space = "\xc2\xa0";
    while (true) {
        text = skip_blanks(text);
        if (*text == '\\' && is_line_end(*skip_blanks(text + 1)) &&
            skip_blanks(text + 1) - (text + 1) <= max_blanks_after_backslash) {
            text = skip_blanks(text + 1);
            text += text + 1 < end && text[0] == '\r' && text[1] == '\n' ? 1 : 0;
            text += text + 1 < end ? 1 : 0;
        } else if (*text == '\f' || *text == '\v') {
            ++text;
        } else if (has_prefix(text, no_break_space)) {
            text += no_break_space.size();
        } else if (has_prefix(text, byte_order_mark)) {
            text += byte_order_mark.size();
        } else {
            return text;
        }
    }
}

const char* read_decimal_slow(const char* text, char point, double& value) {
    constexpr std::ptrdiff_t max_number_length = 1024;
    text += *text == '+' ? 1 : 0;
    const char* end = text;
    while (!is_space(*end) && end - text < max_number_length && (*end != ',' || point == ',')) {
        ++end;
    }
    const fast_float::parse_options format(fast_float::chars_format::general, point);
    const auto [next, error] = fast_float::from_chars_advanced(text, end, value, format);
    if (error == std::errc::invalid_argument) {
        return nullptr;
    }
    // Microsoft's C library used to print 1.#QNAN, -1.#IND and 1.#INF.
    if (*next == '#' && next[-1] == point && next[1] >= 'I' && next[1] <= 'S') {
        value = std::numeric_limits<double>::quiet_NaN();
        return end;
    }
    return next;
}

const char* read_row_slow(const char* text, const char* end, NumberRow& row) {
    if (const char* const stop = read_comma_row(text, row)) {
        return stop;
    }
    const Punctuation punctuation = detect_punctuation(text, end);
    row.count = 0;
    for (text = skip_extended_blanks(text, end); !is_row_end(*text); ++row.count) {
        double value = 0;
        const char* const after = read_cell(text, end, punctuation, value);
        if (after == nullptr) {
            throw_unexpected_token(text, "a number");
        }
        if (row.count < row.values.size()) {
            row.values[row.count] = value;
        }
        text = skip_extended_blanks(after, end);
        text = *text == punctuation.separator ? skip_extended_blanks(text + 1, end) : text;
    }
    return find_line_end(text);
}

const char* read_spaced_decimal_slow(const char* text, const char* end, double& value) {
    text = skip_extended_blanks(text, end);
    for (const char point : {',', '.'}) {
        const char* const next = read_decimal(text, value, point);
        if (next != nullptr && (is_space(*next) || skip_extended_blanks(next, end) != next)) {
            return next;
        }
    }
    throw_unexpected_token(text, "a number");
}

void throw_short_row(const char* position, std::size_t found, std::size_t min_count) {
    throw ParseError{position, std::format("expected {} numbers, found {}", min_count, found)};
}

void throw_unexpected_token(const char* position, std::string_view expected) {
    const std::string_view word = get_word(position);
    const std::string found =
        word.empty() ? "the end of the line" : std::format("'{}'", make_printable(word));
    throw ParseError{position, std::format("expected {}, found {}", expected, found)};
}

}  // namespace sunlit
