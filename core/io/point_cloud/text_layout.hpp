// The dialect and the columns of a delimited point file, from samples of its rows.
#pragma once

#include "core/io/mesh/readers.hpp"
#include "core/io/point_cloud/text_cells.hpp"
#include "core/io/point_cloud/text_columns.hpp"

namespace sunlit::xyz {

struct Layout {
    Dialect dialect;
    /// Up to the last column that is read.
    Columns columns;
    /// The file offset of the first row of data.
    std::uint64_t data_offset = 0;
    /// The number on the line before that row, as in a PTS file.
    std::uint64_t declared_count = 0;
    /// Concatenated files repeat this line.
    std::string header;
};

/// Whether a line is a comment or a row of totals, or has only empty cells.
bool is_skipped_line(const char* text);

/// The value of a line that holds only a count of points.
std::optional<std::uint64_t> parse_count_line(const char* text);

/// Throws Error if the file has no rows of points, or if their meaning is ambiguous.
Layout detect_layout(const InputFile& source, const WarningHandler& warn);

}  // namespace sunlit::xyz
