// Scanning words and numbers in a TextChunk, whose last line is always terminated.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <sunlit/math.hpp>

#include "core/io/mesh/text_chunks.hpp"

namespace sunlit {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_space(char c) { return is_blank(c) || is_line_end(c); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline const char* skip_blanks(const char* text) {
    while (is_blank(*text)) {
        ++text;
    }
    return text;
}

inline const char* find_line_end(const char* text) {
    while (!is_line_end(*text)) {
        ++text;
    }
    return text;
}

/// Everything up to the next blank or line end.
inline std::string_view get_word(const char* text) {
    const char* end = text;
    while (!is_space(*end)) {
        ++end;
    }
    return {text, end};
}

/// Whether `word` is `keyword` in any letter case. `keyword` is in lower case.
constexpr bool is_keyword(std::string_view word, std::string_view keyword) {
    bool same = word.size() == keyword.size();
    for (std::size_t i = 0; same && i < word.size(); ++i) {
        same = (word[i] | 0x20) == (keyword[i] | 0x20);
    }
    return same;
}

/// Skips blanks, the Unicode ones too, and a backslash that joins two lines.
const char* skip_extended_blanks(const char* text, const char* end);

struct Digits {
    std::uint64_t value;
    unsigned count;
};

/// Up to eight digits at once, with no branch on how many there are.
[[gnu::always_inline]] inline Digits read_digits(const char* text) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, text, sizeof bytes);
    bytes ^= '0' * each_byte;
    // A byte above 9 gets its top bit set. Carries only reach bytes after the first such one.
    const std::uint64_t others = ((bytes + 0x76 * each_byte) | bytes) & (0x80 * each_byte);
    const unsigned count = std::countr_zero(others) / 8;
    if (count == 0) {
        return {0, 0};
    }
    bytes <<= 64 - 8 * count;
    // Neighboring digits merge into pairs, the pairs into fours, and those into one.
    bytes = (bytes * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    bytes = (bytes * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return {bytes * (std::uint64_t{10000} << 32 | 1) >> 32, count};
}

/// Reads digits and moves past them. Eleven or more give a value that is too large for any index.
inline std::uint64_t read_unsigned(const char*& text) {
    auto [value, count] = read_digits(text);
    text += count;
    for (; count == 8 && is_digit(*text); ++text) {
        value = value < 100'000'000'000 ? value * 10 + (*text - '0') : value;
    }
    return value;
}

/// Any number that `read_decimal` does not read itself.
const char* read_decimal_slow(const char* text, char point, double& value);

/// Returns the end of the number at `text`, or null if there is none. `point` is the decimal mark.
/// The value is within 2 ulp, and exact for up to 15 digits.
[[gnu::always_inline]] inline const char* read_decimal(const char* text, double& value,
                                                       char point = '.') {
    static constexpr std::array<double, 23> powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    static constexpr std::array<std::uint32_t, 9> integer_powers{
        1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const std::uint64_t negative = *text == '-' ? 1 : 0;
    const char* next = text + negative;
    Digits all =
        is_digit(next[0]) && next[1] == point ? Digits{next[0] & 0xfU, 1} : read_digits(next);
    next += all.count;
    int scale = 0;
    if (*next == point) {
        ++next;
        do {
            const Digits more = read_digits(next);
            all = {all.value * integer_powers[more.count] + more.value, all.count + more.count};
            scale += static_cast<int>(more.count);
            next += more.count;
        } while (is_digit(*next));
    }
    if ((*next | 0x20) == 'e' && (next[1] == '-' || next[1] == '+') && is_digit(next[2])) {
        const Digits exponent = read_digits(next + 2);
        scale += (next[1] == '-' ? 1 : -1) * static_cast<int>(exponent.value);
        next += 2 + exponent.count;
    }
    // Digits, letters and '#' all mean that the number continues.
    if (all.count - 1 >= 18 || static_cast<unsigned>(scale) >= powers.size() ||
        (*next > ' ' && *next != ',' && *next != ';')) [[unlikely]] {
        return read_decimal_slow(text, point, value);
    }
    const double size = static_cast<double>(static_cast<std::int64_t>(all.value)) / powers[scale];
    value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | negative << 63);
    return next;
}

/// The numbers on a line. Those past the last of `values` are counted only.
struct NumberRow {
    std::array<double, 12> values;
    std::size_t count = 0;

    [[nodiscard]] Float3 get_float3(std::size_t first) const {
        return to_float3({values[first], values[first + 1], values[first + 2]});
    }
};

/// Like `read_row`, for rows with commas, semicolons, quotes, comments or continued lines.
const char* read_row_slow(const char* text, const char* end, NumberRow& row);

/// Reads the numbers from `text` to the end of its line, and returns that. Throws ParseError.
[[gnu::always_inline]] inline const char* read_row(const char* text, const char* end,
                                                   NumberRow& row) {
    const char* next = skip_blanks(text);
    for (std::size_t count = 0; count < row.values.size();) {
        next = read_decimal(next, row.values[count++]);
        if (next == nullptr || !is_space(*next)) {
            break;
        }
        next = skip_blanks(next);
        if (is_line_end(*next)) {
            row.count = count;
            return next;
        }
    }
    return read_row_slow(text, end, row);
}

[[noreturn]] void throw_short_row(const char* position, std::size_t found, std::size_t min_count);

inline void check_row(const char* position, const NumberRow& row, std::size_t min_count) {
    if (row.count < min_count) {
        throw_short_row(position, row.count, min_count);
    }
}

/// Says what was expected at `position`, and what is there instead.
[[noreturn]] void throw_unexpected_token(const char* position, std::string_view expected);

/// Like `read_spaced_decimal`, for a decimal comma or an unusual blank.
const char* read_spaced_decimal_slow(const char* text, const char* end, double& value);

/// Reads the next number on the line where only blanks separate numbers. Throws ParseError.
[[gnu::always_inline]] inline const char* read_spaced_decimal(const char* text, const char* end,
                                                              double& value) {
    const char* const next = read_decimal(skip_blanks(text), value);
    return next != nullptr && is_space(*next) ? next : read_spaced_decimal_slow(text, end, value);
}

}  // namespace sunlit
