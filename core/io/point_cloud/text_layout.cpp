#include "core/io/point_cloud/text_layout.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <span>

#include "core/base/text.hpp"

namespace sunlit::xyz {
namespace {

/// The header and the delimiter must show within this many bytes.
constexpr std::size_t head_bytes = 1 << 16;
/// Values are sampled from windows that are spread over the file.
constexpr std::size_t window_bytes = 1 << 11;
constexpr std::size_t window_count = 32;
/// The delimiter is chosen on this many lines from the end of the head.
constexpr std::size_t probe_line_count = 32;

using Cells = std::vector<std::string_view>;

bool is_numeric_cell(std::string_view cell) { return parse_cell(cell, 0).has_value(); }

/// Whether a cell is several numbers, which shows that the row has another delimiter.
bool has_several_numbers(std::string_view cell, char delimiter) {
    return cell.find_first_of(" \t") != std::string_view::npos &&
           cell.find_first_not_of("0123456789+-.,;eE \t") == std::string_view::npos &&
           (delimiter == ',' || !is_numeric_cell(cell));
}

bool is_point_row(const Cells& cells, char delimiter) {
    return std::ranges::count_if(cells, is_numeric_cell) >= 3 &&
           std::ranges::none_of(
               cells, [&](std::string_view cell) { return has_several_numbers(cell, delimiter); });
}

/// The lines that are not blank, from their first visible character.
std::vector<const char*> list_lines(const TextChunk& chunk) {
    std::vector<const char*> lines;
    for (const char* line = chunk.begin; line < chunk.end; line = find_line_end(line) + 1) {
        if (!is_line_end(*skip_blanks(line))) {
            lines.push_back(line + std::strspn(line, " "));
        }
    }
    return lines;
}

struct RowShape {
    char delimiter = ' ';
    /// The cells of the widest row of points.
    Cells cells;
};

/// Selects the delimiter that yields the most rows of points; the first listed wins a tie.
RowShape detect_row_shape(const std::vector<const char*>& lines) {
    const auto probes = lines | std::views::reverse |
                        std::views::filter(std::not_fn(is_skipped_line)) |
                        std::views::take(probe_line_count) | std::ranges::to<std::vector>();
    RowShape best;
    int best_row_count = 0;
    for (const char delimiter : {';', '|', '\t', ',', ' '}) {
        RowShape shape{delimiter};
        int row_count = 0;
        bool has_empty_cell = false;
        bool is_ragged = false;
        for (const char* const line : probes) {
            if (Cells cells = split_cells(line, delimiter); is_point_row(cells, delimiter)) {
                has_empty_cell |= std::ranges::contains(cells, std::string_view());
                is_ragged |= ++row_count > 1 && cells.size() != shape.cells.size();
                shape.cells = cells.size() > shape.cells.size() ? cells : shape.cells;
            }
        }
        // Runs of tabs that only align the columns are blanks.
        if (row_count > best_row_count && !(delimiter == '\t' && has_empty_cell && is_ragged)) {
            best = shape;
            best_row_count = row_count;
        }
    }
    return best;
}

/// Whether a line is meant as a row of data, even if it is malformed.
bool is_data_line(const char* line, const RowShape& shape) {
    const Cells cells = split_cells(line, shape.delimiter);
    const auto number_count = std::ranges::count_if(cells, is_numeric_cell);
    const bool has_row_shape =
        cells.size() == shape.cells.size() && number_count + 1 == std::ssize(cells);
    return !is_skipped_line(line) && number_count >= 2 &&
           (is_numeric_cell(cells[0]) || has_row_shape ||
            (number_count >= 3 && !is_numeric_cell(shape.cells[0])));
}

/// Whether a row is a spreadsheet's summary of the rows above it.
bool is_summary_row(const char* text) {
    text += *text == '"' ? 1 : 0;
    const std::string_view label(text, std::strcspn(text, ",;|\":\t\r\n"));
    return std::ranges::any_of(
        std::array{"total", "totals", "grand total", "sum", "average", "mean"},
        std::bind_front(is_keyword, label));
}

/// Terminated copies of rows from all over the file, in file order.
std::vector<std::string> sample_lines(const InputFile& source, std::uint64_t data_offset) {
    const TextChunks windows(source, data_offset, window_bytes);
    const std::size_t count = std::min(windows.count(), window_count);
    std::vector<std::string> lines;
    Buffer<char> scratch;
    for (std::size_t i = 0; i < count; ++i) {
        windows.visit(i * windows.count() / count, scratch, [&](const TextChunk& chunk) {
            for (const char* const line : list_lines(chunk)) {
                if (!is_skipped_line(line)) {
                    lines.emplace_back(line, find_line_end(line) + 1);
                }
            }
        });
    }
    return lines;
}

/// Sets the decimal and group marks from the cells that show which is which.
void detect_marks(const InputFile& source, const std::vector<Cells>& rows, Layout& layout) {
    // Index 0 is for the point and 1 for the comma.
    std::array<bool, 2> is_decimal{};
    std::array<std::string_view, 2> ambiguous_cells;
    for (const Cells& cells : rows) {
        for (const auto& [cell, role] : std::views::zip(cells, layout.columns)) {
            if (role == ignored || cell.find_first_of(".,") == std::string_view::npos) {
                continue;
            }
            const char mark = find_decimal_mark(cell);
            const int index = (mark != 0 ? mark == ',' : cell.contains(',')) ? 1 : 0;
            if (mark != 0 && !is_decimal[index]) {
                is_decimal[index] = is_numeric_cell(cell);
            } else if (mark == 0 && ambiguous_cells[index].empty() && is_numeric_cell(cell)) {
                ambiguous_cells[index] = cell;
            }
        }
    }
    if (is_decimal[0] == is_decimal[1] && !ambiguous_cells[1].empty() &&
        (is_decimal[0] || !ambiguous_cells[0].empty())) {
        source.fail(std::format(
            "numbers have both points and commas, so the comma in '{}' may be a decimal mark or "
            "a thousands separator; save the file with one decimal mark and no grouping",
            make_printable(ambiguous_cells[1])));
    }
    Dialect& dialect = layout.dialect;
    dialect.group_mark = is_decimal[0] == is_decimal[1] ? '\0' : is_decimal[0] ? ',' : '.';
    const bool has_commas = is_decimal[1] || !ambiguous_cells[1].empty();
    dialect.decimal_mark = has_commas && !is_decimal[0] && dialect.delimiter != ',' ? ',' : '.';
}

/// Whether the first of four or more columns counts the rows, as no coordinate of a grid does.
bool has_row_numbers(std::span<const char* const> lines, char delimiter) {
    constexpr std::size_t min_row_count = 4;
    std::vector<Cells> rows;
    for (const char* const line : lines | std::views::take(probe_line_count)) {
        rows.push_back(split_cells(line, delimiter));
    }
    const auto is_increment = [](const Cells& previous, const Cells& next) {
        return std::min(previous.size(), next.size()) >= 4 && !next[0].contains('.') &&
               parse_cell(next[0], 0) == parse_cell(previous[0], 0).value_or(-2) + 1;
    };
    const auto is_varying = [&](std::size_t column) {
        return std::ranges::any_of(
            rows, [&](const Cells& row) { return row[column] != rows[0][column]; });
    };
    return rows.size() >= min_row_count &&
           std::ranges::adjacent_find(rows, std::not_fn(is_increment)) == rows.end() &&
           is_varying(1) && is_varying(2);
}

/// Finds the delimiter, the header and the first row of data.
Layout read_head(const InputFile& source, const TextChunk& chunk, const WarningHandler& warn) {
    const std::vector<const char*> lines = list_lines(chunk);
    const RowShape shape = detect_row_shape(lines);
    if (shape.cells.empty()) {
        return {};
    }
    const auto data =
        std::ranges::find_if(lines, [&](const char* line) { return is_data_line(line, shape); });
    if (data == lines.end()) {
        return {};
    }
    Layout layout{.dialect = {.delimiter = shape.delimiter},
                  .data_offset = chunk.get_offset(*data)};
    const auto preamble = std::ranges::subrange(lines.begin(), data) | std::views::reverse;
    layout.declared_count = preamble.empty() ? 0 : parse_count_line(preamble[0]).value_or(0);
    const bool has_row_names = !is_numeric_cell(shape.cells[0]) || **data == '"';
    for (const char* const line : preamble) {
        if (std::optional<Columns> columns =
                parse_header(line, shape.delimiter, shape.cells.size())) {
            // R writes no name for its column of quoted row names.
            if (has_row_names && std::ranges::count(*columns, unknown) == 1) {
                std::ranges::rotate(*columns, columns->end() - 1);
                columns->front() = ignored;
            }
            layout.columns = std::move(*columns);
            layout.header.assign(line, find_line_end(line));
            return layout;
        }
    }
    if (!is_numeric_cell(shape.cells[0]) || has_row_numbers({data, lines.end()}, shape.delimiter)) {
        throw ParseError{*data,
                         "expected three numbers, x, y and z, but the first column holds names or "
                         "row numbers; add a header such as 'id,x,y,z'"};
    }
    if (!preamble.empty() && !is_skipped_line(preamble[0]) &&
        split_cells(preamble[0], shape.delimiter).size() == shape.cells.size()) {
        warn(source.message_at_line(
            chunk.get_offset(preamble[0]),
            "the header has no columns named x, y and z; the first three are the position"));
    }
    layout.columns = {x, y, z};
    layout.columns.resize(shape.cells.size(), unknown);
    return layout;
}

}  // namespace

bool is_skipped_line(const char* text) {
    text = skip_blanks(text);
    return *text == '#' || *text == '%' || *text == '/' ||
           (!is_digit(*text) && is_summary_row(text)) ||
           is_line_end(text[std::strspn(text, ",;|\" \t")]);
}

std::optional<std::uint64_t> parse_count_line(const char* text) {
    text = skip_blanks(text);
    const bool has_digits = is_digit(*text);
    const std::uint64_t count = read_unsigned(text);
    return has_digits && is_line_end(text[std::strspn(text, ",; \t")]) ? std::optional(count)
                                                                       : std::nullopt;
}

Layout detect_layout(const InputFile& source, const WarningHandler& warn) {
    Layout layout;
    Buffer<char> scratch;
    TextChunks(source, 0, head_bytes).visit(0, scratch, [&](const TextChunk& chunk) {
        layout = read_head(source, chunk, warn);
    });
    if (layout.columns.empty()) {
        source.fail(
            "no points: expected rows with three numbers, x, y and z, and one delimiter: blanks, "
            "tabs, commas or semicolons");
    }
    const std::vector<std::string> lines = sample_lines(source, layout.data_offset);
    std::vector<Cells> rows;
    for (const std::string& line : lines) {
        if (Cells cells = split_cells(line.data(), layout.dialect.delimiter); cells.size() >= 3) {
            // Empty cells at the end are missing values, and do not make the row shorter.
            if (trim_whitespace(line).ends_with(layout.dialect.delimiter)) {
                cells.resize(std::max(cells.size(), layout.columns.size()));
            }
            rows.push_back(std::move(cells));
        }
    }
    detect_marks(source, rows, layout);

    if (std::ranges::contains(layout.columns, unknown)) {
        // An unnamed column that some rows lack is not an attribute.
        std::vector<std::vector<double>> values;
        for (const Cells& cells : rows) {
            while (layout.columns.size() > cells.size() && layout.columns.back() == unknown) {
                layout.columns.pop_back();
            }
            const auto parse = [&](std::string_view cell) {
                return parse_cell(cell, layout.dialect.group_mark).value_or(std::nan(""));
            };
            values.emplace_back(std::from_range, cells | std::views::transform(parse));
        }
        infer_attributes(values, layout.columns);
    }
    while (layout.columns.back() >= ignored) {
        layout.columns.pop_back();
    }
    return layout;
}

}  // namespace sunlit::xyz
