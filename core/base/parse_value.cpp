#include "core/base/parse_value.hpp"

#include <algorithm>
#include <charconv>
#include <format>
#include <numeric>
#include <sunlit/error.hpp>

#include "core/base/text.hpp"

namespace sunlit {
namespace {

/// The six hexadecimal digits of a color's name (as in CSS) or code, if it is either.
std::string get_hex_digits(std::string text) {
    static constexpr std::array<std::array<std::string_view, 2>, 23> named{{
        {"black", "000000"},  {"white", "ffffff"},   {"gray", "808080"},    {"grey", "808080"},
        {"silver", "c0c0c0"}, {"red", "ff0000"},     {"green", "008000"},   {"blue", "0000ff"},
        {"yellow", "ffff00"}, {"cyan", "00ffff"},    {"magenta", "ff00ff"}, {"orange", "ffa500"},
        {"gold", "ffd700"},   {"brown", "a52a2a"},   {"pink", "ffc0cb"},    {"purple", "800080"},
        {"maroon", "800000"}, {"fuchsia", "ff00ff"}, {"lime", "00ff00"},    {"olive", "808000"},
        {"navy", "000080"},   {"teal", "008080"},    {"aqua", "00ffff"},
    }};
    for (const auto& entry : named) {
        if (text == entry[0]) {
            return std::string(entry[1]);
        }
    }
    if (text.starts_with('#')) {
        text = text.size() == 4 ? std::format("{0}{0}{1}{1}{2}{2}", text[1], text[2], text[3])
                                : text.substr(1);
    }
    return text;
}

std::size_t compute_edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::vector<std::string_view> split_list(std::string_view text, char separator) {
    std::vector<std::string_view> fields;
    for (const auto field : std::views::split(text, separator)) {
        fields.push_back(trim_whitespace(std::string_view(field)));
    }
    fields.resize(std::max<std::size_t>(fields.size(), 1));
    return fields;
}

double parse_number(std::string_view text) {
    std::string_view digits = trim_whitespace(text);
    if (digits.starts_with('+')) {
        digits.remove_prefix(1);
    }
    double value = 0;
    const char* const end = digits.data() + digits.size();
    const std::from_chars_result read = std::from_chars(digits.data(), end, value);
    if (read.ec != std::errc() || read.ptr != end || !std::isfinite(value)) {
        throw Error(std::format("'{}' is not a number such as 12 or -0.5", text));
    }
    return value;
}

bool parse_boolean(std::string_view text) { return find_name_index(text, {"false", "true"}) == 1; }

bool Range::contains(double value) const {
    return std::isfinite(value) &&
           (is_open ? value > min && value < max : value >= min && value <= max);
}

std::string Range::to_string() const {
    if (std::isinf(min) && std::isinf(max)) {
        return "";
    }
    return std::format("{}{:.10g}, {:.10g}{}", is_open ? '(' : '[', min, max,
                       is_open || std::isinf(max) ? ')' : ']');
}

double Range::check(double value) const {
    if (!std::isfinite(value)) {
        throw Error(std::format("{} is not a finite number", value));
    }
    if (!contains(value)) {
        throw Error(std::format("{} is outside {}", value, to_string()));
    }
    return value;
}

int Range::check_integer(double value) const {
    if (check(value) != std::floor(value)) {
        throw Error(std::format("{} is not an integer", value));
    }
    return static_cast<int>(value);
}

Vec3 parse_vector(std::string_view text) {
    const std::vector<std::string_view> parts = split_list(text, ',');
    if (parts.size() != 3) {
        throw Error(std::format("'{}' is not three numbers such as 1,0.5,0", text));
    }
    return {parse_number(parts[0]), parse_number(parts[1]), parse_number(parts[2])};
}

void check_finite(Vec3 vector) {
    if (!is_finite(vector)) {
        throw Error(std::format("{},{},{} is not finite", vector.x, vector.y, vector.z));
    }
}

Vec3 check_direction(Vec3 direction) {
    check_finite(direction);
    if (direction == Vec3{}) {
        throw Error("0,0,0 is not a direction; 0,1,0 points along Y");
    }
    return direction;
}

std::array<int, 2> parse_resolution(std::string_view text, Range side_range) {
    const std::string lower = to_lower_case(text);
    const std::vector<std::string_view> sides = split_list(lower, 'x');
    if (sides.size() != 2) {
        throw Error(std::format("'{}' is not a size such as 1920x1080", text));
    }
    return {side_range.check_integer(parse_number(sides[0])),
            side_range.check_integer(parse_number(sides[1]))};
}

Color check_color(Vec3 channels, Range range) {
    for (int channel = 0; channel < 3; ++channel) {
        if (!range.contains(channels[channel])) {
            throw Error(std::format("{} is outside {}; write 255,128,0 as '#ff8000'",
                                    channels[channel], range.to_string()));
        }
    }
    const Float3 narrow = to_float3(channels);
    return {narrow[0], narrow[1], narrow[2]};
}

Color parse_color(std::string_view text, Preset preset, Range range) {
    if (text.find(',') != std::string_view::npos) {
        return check_color(parse_vector(text), range);
    }
    const std::string digits = get_hex_digits(to_lower_case(trim_whitespace(text)));
    unsigned code = 0;
    const char* const end = digits.data() + digits.size();
    if (digits.size() != 6 || std::from_chars(digits.data(), end, code, 16).ptr != end) {
        throw Error(std::format("'{}' is not a color such as white, '#ff8000' or 1,0.5,0", text));
    }
    const auto channel = [&](int shift) {
        const float stored = static_cast<float>(code >> shift & 255) / 255;
        return preset == Preset::plain ? stored : srgb_to_linear(stored);
    };
    return {channel(16), channel(8), channel(0)};
}

Background parse_background(std::string_view text, Preset preset) {
    if (to_lower_case(text) == "transparent") {
        return {.transparent = true};
    }
    return {.color = parse_color(text, preset)};
}

std::string find_nearest_word(std::string_view word, const std::vector<std::string>& candidates) {
    constexpr std::size_t max_compared_length = 64;
    const std::string lower = to_lower_case(word.substr(0, max_compared_length));
    // Typing only part of a name, as in "azimuth" for "sun-azimuth", counts as a small error.
    const auto cost = [&](const std::string& candidate) {
        const bool is_substring = lower.size() > 2 && candidate.find(lower) != std::string::npos;
        const std::size_t edits = compute_edit_distance(lower, candidate);
        return std::pair(is_substring ? std::min<std::size_t>(edits, 2) : edits, edits);
    };
    return std::ranges::min(candidates, {}, cost);
}

std::size_t find_name_index(std::string_view word, const std::vector<std::string>& names) {
    const auto found = std::ranges::find(names, to_lower_case(word));
    if (found == names.end()) {
        throw Error(std::format("'{}' is not one of {}", word, join(names, ", ")));
    }
    return found - names.begin();
}

}  // namespace sunlit
