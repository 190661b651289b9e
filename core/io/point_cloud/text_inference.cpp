// The roles of unnamed columns, from their values.
#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>
#include <sunlit/math.hpp>

#include "core/io/point_cloud/text_columns.hpp"

namespace sunlit::xyz {
namespace {

using Rows = std::vector<std::vector<double>>;

/// Attributes are looked for among this many columns.
constexpr std::size_t max_inferred_columns = 32;
/// Classes and return numbers are at most this.
constexpr double max_code = 31;

/// Of the finite values in a column.
struct ColumnRange {
    double min = Bounds::infinity;
    double max = -Bounds::infinity;
    bool is_integer = true;

    [[nodiscard]] bool is_empty() const { return min > max; }
    [[nodiscard]] bool is_varying() const { return min < max; }
    [[nodiscard]] bool is_code() const { return is_integer && min >= 0 && max <= max_code; }
};

ColumnRange compute_range(const Rows& rows, std::size_t column) {
    ColumnRange range;
    for (const std::vector<double>& row : rows) {
        if (std::isfinite(row[column])) {
            range = {std::min(range.min, row[column]), std::max(range.max, row[column]),
                     range.is_integer && row[column] == std::floor(row[column])};
        }
    }
    return range;
}

bool is_normal(const Rows& rows, std::size_t first) {
    bool has_unit_vector = false;
    for (const std::vector<double>& row : rows) {
        const double size = length({row[first], row[first + 1], row[first + 2]});
        if (size > 0 && std::abs(size - 1) > 0.02) {
            return false;
        }
        has_unit_vector |= size > 0;
    }
    return has_unit_vector;
}

/// Lower for three columns that look more like a color; nothing if they cannot be one.
std::optional<int> get_color_penalty(std::span<const ColumnRange> channels) {
    const double max = std::ranges::max(channels, {}, &ColumnRange::max).max;
    int code_count = 0;
    for (const ColumnRange& channel : channels) {
        const bool has_lower_depth = max > 255 && channel.max > 0 && channel.max <= 255;
        if (channel.is_empty() || channel.min < 0 || max > 65535 || has_lower_depth ||
            (max > 1 && !channel.is_integer)) {
            return std::nullopt;
        }
        code_count += max > 2 * max_code && channel.is_code() && channel.is_varying() ? 1 : 0;
    }
    const bool ends_in_alpha = channels[0].is_varying() && channels[1].is_varying() &&
                               !channels[2].is_varying() && channels[2].max > 0;
    if (code_count > 1) {
        return std::nullopt;
    }
    return max == 0 ? 2 : code_count + (ends_in_alpha ? 1 : 0);
}

}  // namespace

void infer_attributes(const Rows& rows, Columns& columns) {
    const std::size_t begin = std::ranges::find(columns, unknown) - columns.begin();
    const std::size_t end = std::min(columns.size(), begin + max_inferred_columns);
    std::vector<ColumnRange> ranges(end);
    for (std::size_t column = begin; column < end; ++column) {
        ranges[column] = compute_range(rows, column);
    }
    // Scanner formats put the intensity first, so with a spare column the triples start after it.
    std::vector<std::size_t> starts;
    for (std::size_t column = begin; column + 3 <= end; ++column) {
        starts.push_back(column);
    }
    const std::size_t phase = (end - begin) % 3 == 0 ? 0 : 1;
    std::ranges::stable_partition(starts,
                                  [&](std::size_t start) { return (start - begin) % 3 == phase; });
    const auto assign_triple = [&](std::size_t start, Role first) {
        for (int i = 0; i < 3; ++i) {
            columns[start + i] = static_cast<Role>(first + i);
        }
        std::erase_if(starts,
                      [&](std::size_t other) { return other + 3 > start && other < start + 3; });
    };

    const auto normal =
        std::ranges::find_if(starts, [&](std::size_t start) { return is_normal(rows, start); });
    if (normal != starts.end() && !has_roles(columns, nx)) {
        assign_triple(*normal, nx);
    }
    const auto get_penalty = [&](std::size_t start) {
        return get_color_penalty(std::span(ranges).subspan(start, 3));
    };
    std::erase_if(starts, [&](std::size_t start) { return !get_penalty(start); });
    if (!starts.empty() && !has_roles(columns, red)) {
        assign_triple(*std::ranges::min_element(starts, {}, get_penalty), red);
    }
    for (std::size_t column = begin; column < end; ++column) {
        const Role role = column > begin && ranges[column].is_code() ? classification : intensity;
        if (columns[column] == unknown && ranges[column].is_varying() &&
            !has_roles(columns, role)) {
            columns[column] = role;
        }
    }
}

}  // namespace sunlit::xyz
