// Values as people type them, in TOML files and on the command line. Every function throws an Error
// that starts with the value, and leaves it to the caller to name the option.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <sunlit/options.hpp>
#include <vector>

namespace sunlit {

/// Replaces a default with a value, if there is one.
template <class Target, class Value>
void assign(Target& target, const std::optional<Value>& value) {
    if (value) {
        // NOLINTNEXTLINE(bugprone-optional-value-conversion): the target need not be an optional.
        target = *value;
    }
}

/// The fields between separators, without the whitespace around them.
std::vector<std::string_view> split_list(std::string_view text, char separator);

/// A finite number.
double parse_number(std::string_view text);

/// "true" or "false".
bool parse_boolean(std::string_view text);

/// An interval of finite numbers. It includes its ends unless it is open.
struct Range {
    double min = -Bounds::infinity;
    double max = Bounds::infinity;
    bool is_open = false;

    [[nodiscard]] bool contains(double value) const;
    /// As in "[0, 1]"; empty if it holds every finite number.
    [[nodiscard]] std::string to_string() const;
    /// These return `value`, or throw Error.
    double check(double value) const;
    [[nodiscard]] int check_integer(double value) const;
};

inline constexpr Range positive_range{0, Bounds::infinity, true};
inline constexpr Range unit_range{0, 1};

/// "x,y,z".
Vec3 parse_vector(std::string_view text);

void check_finite(Vec3 vector);

/// Returns `direction` if it is finite and not zero.
Vec3 check_direction(Vec3 direction);

/// "1920x1080".
std::array<int, 2> parse_resolution(std::string_view text, Range side_range);

/// Returns three linear channels as a color, if each is within `range`.
Color check_color(Vec3 channels, Range range = unit_range);

/// A CSS name or "#rrggbb", which is sRGB unless `preset` is `plain`; or linear "r,g,b".
Color parse_color(std::string_view text, Preset preset, Range range = unit_range);

/// A color, or "transparent".
Background parse_background(std::string_view text, Preset preset);

/// The candidate with the smallest edit distance from `word`.
std::string find_nearest_word(std::string_view word, const std::vector<std::string>& candidates);

/// The index of `word` in `names`, ignoring case. The Error lists them.
std::size_t find_name_index(std::string_view word, const std::vector<std::string>& names);

/// The names of an enumeration's values, in their order.
template <class Enum>
struct Names {
    std::vector<std::string> names;

    [[nodiscard]] Enum parse(std::string_view word) const {
        return static_cast<Enum>(find_name_index(word, names));
    }
    [[nodiscard]] std::string get_name(Enum value) const {
        return names[static_cast<std::size_t>(value)];
    }
};

}  // namespace sunlit
