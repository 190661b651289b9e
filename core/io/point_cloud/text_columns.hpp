// What the columns of a delimited point file hold.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sunlit::xyz {

/// The components of a vector are consecutive.
enum Role : std::uint8_t {
    x,
    y,
    z,
    red,
    green,
    blue,
    nx,
    ny,
    nz,
    intensity,
    classification,
    /// A recognized column that is not read, such as a point number.
    ignored,
    unknown,
};

/// The role of each column.
using Columns = std::vector<Role>;

/// Whether `columns` has `count` roles from `first` on.
bool has_roles(const Columns& columns, Role first, int count = 1);

/// The roles that a line before the data gives to `column_count` columns, if it is a header. Throws
/// ParseError if it is a header that leaves the coordinates ambiguous.
std::optional<Columns> parse_header(const char* line, char delimiter, std::size_t column_count);

/// Finds a color, a normal, an intensity and a class among the `unknown` columns after the
/// coordinates, from the values in sample rows. A cell that is not a number is NaN.
void infer_attributes(const std::vector<std::vector<double>>& rows, Columns& columns);

}  // namespace sunlit::xyz
