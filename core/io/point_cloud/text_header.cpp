// The roles of named columns.
#include <algorithm>
#include <format>

#include "core/base/text.hpp"
#include "core/io/point_cloud/text_cells.hpp"
#include "core/io/point_cloud/text_columns.hpp"

namespace sunlit::xyz {
namespace {

/// For each role, its normalized names. Where a file has several, the first listed is used.
constexpr std::array<std::string_view, unknown> role_names{
    "x points0 easting east e longitude long lon lng",
    "y points1 northing north n latitude lat",
    "z points2 elevation elev height altitude alt h",
    "red r rf",
    "green g gf",
    "blue b bf",
    "nx normalx normals0",
    "ny normaly normals1",
    "nz normalz normals2",
    "intensity i reflectance reflectivity amplitude",
    "classification class",
    "id index idx no nr number point pointid pointno pt p name label time gpstime timestamp alpha",
};

/// In lower case, without punctuation, and without affixes as in pos_x, x_coord and x_m.
std::string normalize_name(std::string_view cell) {
    std::string name = to_lower_case(cell);
    std::erase_if(name, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); });
    for (const std::string_view prefix :
         {"position", "pos", "coordinate", "coord", "scalar", "color", "colour", "diffuse"}) {
        name.erase(0, name.starts_with(prefix) && name != prefix ? prefix.size() : 0);
    }
    if (name.size() == 6 && name.starts_with("point") && name.back() >= 'x') {
        return name.substr(5);
    }
    for (const std::string_view suffix :
         {"coordinate", "coord", "position", "pos", "mm", "cm", "ft", "m"}) {
        if (name.size() > suffix.size() && name.ends_with(suffix)) {
            return name.substr(0, name.size() - suffix.size());
        }
    }
    return name;
}

struct NameMatch {
    Role role = unknown;
    /// Lower for a preferred name.
    std::ptrdiff_t rank = 0;
};

NameMatch match_name(std::string_view cell) {
    const std::string name = normalize_name(cell);
    for (const auto& [role, names] : std::views::enumerate(role_names)) {
        for (const auto& [rank, candidate] : std::views::enumerate(std::views::split(names, ' '))) {
            if (std::string_view(candidate) == name) {
                return {static_cast<Role>(role), rank};
            }
        }
    }
    return {};
}

/// A terminated copy of the line, without units in brackets.
std::string remove_units(std::string_view line) {
    std::string text;
    bool is_in_brackets = false;
    for (const char c : line) {
        is_in_brackets |= c == '(' || c == '[';
        text.append(is_in_brackets ? 0 : 1, c);
        is_in_brackets &= c != ')' && c != ']';
    }
    return text + '\n';
}

/// Removes the comment marker, and an introduction such as "Columns:" or "format".
void remove_comment_prefix(std::string& text) {
    text.erase(0, text.find_first_not_of("#%/ \t"));
    if (const std::size_t colon = text.find(": "); colon != std::string::npos) {
        text.erase(0, colon + 1);
    }
    for (const std::string_view word : {"format", "columns", "fields", "header", "order", "data"}) {
        text.erase(0, is_keyword(get_word(text.data()), word) ? word.size() : 0);
    }
}

std::vector<NameMatch> match_names(std::string text, char delimiter) {
    if (delimiter == ' ' || !text.contains(delimiter)) {
        std::ranges::replace_if(text, [](char c) { return c == ',' || c == ';'; }, ' ');
        delimiter = ' ';
    }
    return split_cells(text.data(), delimiter) | std::views::transform(match_name) |
           std::ranges::to<std::vector>();
}

/// Gives each role to the column with its preferred name.
Columns assign_roles(const char* line, const std::vector<NameMatch>& matches) {
    Columns columns(matches.size(), ignored);
    for (int role = x; role < ignored; ++role) {
        const auto get_rank = [&](const NameMatch& match) {
            return match.role == role ? match.rank : PTRDIFF_MAX;
        };
        const auto best = std::ranges::min_element(matches, {}, get_rank);
        if (best == matches.end() || best->role != role) {
            continue;
        }
        if (role <= z && std::ranges::count(matches, best->rank, get_rank) > 1) {
            throw ParseError{line, std::format("the header names the {} coordinate twice; rename "
                                               "the column that is not the position",
                                               role_names[role][0])};
        }
        columns[best - matches.begin()] = best->role;
    }
    return columns;
}

}  // namespace

bool has_roles(const Columns& columns, Role first, int count) {
    return std::ranges::all_of(std::views::iota(int{first}, first + count),
                               [&](int role) { return std::ranges::contains(columns, role); });
}

std::optional<Columns> parse_header(const char* line, char delimiter, std::size_t column_count) {
    std::string text = remove_units({line, find_line_end(line)});
    const bool is_comment = *line == '#' || *line == '%' || *line == '/';
    if (is_comment) {
        remove_comment_prefix(text);
    }
    std::vector<NameMatch> matches = match_names(text, delimiter);
    const auto is_known = [](const NameMatch& match) { return match.role != unknown; };
    const auto is_coordinate = [](const NameMatch& match) { return match.role <= z; };
    const auto coordinate_count = std::ranges::count_if(matches, is_coordinate);
    if (is_comment && matches.size() != column_count) {
        // Prose counts only if it ends in a list of column names.
        matches.erase(matches.begin(), std::ranges::find_if(matches, is_coordinate));
        if (matches.size() > column_count || !std::ranges::all_of(matches, is_known)) {
            return std::nullopt;
        }
    }
    if (coordinate_count < (is_comment || matches.size() != column_count ? 3 : 2)) {
        return std::nullopt;
    }
    Columns columns = assign_roles(line, matches);
    for (const Role role : {x, y, z}) {
        if (!has_roles(columns, role)) {
            if (is_comment) {
                return std::nullopt;
            }
            throw ParseError{line, std::format("the header has no column named {}; name the "
                                               "coordinate columns x, y and z",
                                               role_names[role][0])};
        }
    }
    if (delimiter == ' ' && matches.size() > column_count &&
        !std::ranges::all_of(matches | std::views::take(3), is_coordinate)) {
        throw ParseError{line, std::format("the header has {} names, but rows have {} cells; quote "
                                           "the names that contain a space",
                                           matches.size(), column_count)};
    }
    columns.resize(std::max(columns.size(), column_count), unknown);
    return columns;
}

}  // namespace sunlit::xyz
