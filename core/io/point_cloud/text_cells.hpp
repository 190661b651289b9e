// Splitting a row of delimited text into cells, and parsing a cell as a number.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/io/mesh/text_scan.hpp"

namespace sunlit::xyz {

struct Dialect {
    /// A space stands for any run of spaces and tabs.
    char delimiter = ' ';
    char decimal_mark = '.';
    /// The mark that groups thousands in a cell such as 1,234 or 1.234; 0 if neither does.
    char group_mark = 0;
};

/// Iterates over the cells of one terminated line.
class CellScanner {
public:
    CellScanner(const char* line, Dialect dialect) : next_(line), dialect_(dialect) {
        skip_padding();
    }

    [[nodiscard]] bool has_cell() const { return has_cell_; }
    [[nodiscard]] const char* get_position() const { return next_; }

    /// The next cell, without its padding and quotes.
    std::string_view read_cell();

    /// Consumes the next cell and returns true if it is a number in the plainest form.
    [[gnu::always_inline]] bool read_plain_number(double& value) {
        const char* const end = read_decimal(next_, value, dialect_.decimal_mark);
        if (end == nullptr || !is_cell_end(*end)) [[unlikely]] {
            return false;
        }
        finish_cell(end);
        return true;
    }

private:
    [[nodiscard, gnu::always_inline]] bool is_cell_end(char c) const {
        return c == dialect_.delimiter || is_line_end(c) ||
               (c == '\t' && dialect_.delimiter == ' ');
    }
    [[gnu::always_inline]] void skip_padding() {
        while (*next_ == ' ' || (*next_ == '\t' && dialect_.delimiter != '\t')) {
            ++next_;
        }
        if (dialect_.delimiter == ' ') {
            has_cell_ = !is_line_end(*next_) && *next_ != '#';
        }
    }
    [[gnu::always_inline]] void finish_cell(const char* end) {
        has_cell_ = !is_line_end(*end);
        next_ = end + (has_cell_ ? 1 : 0);
        skip_padding();
    }

    const char* next_;
    Dialect dialect_;
    bool has_cell_ = true;
};

/// The cells of a terminated line, without the empty ones at its end.
std::vector<std::string_view> split_cells(const char* line, char delimiter);

/// The value of a cell, which may have a decimal comma and grouped digits. A marker of missing
/// data, such as NA, is NaN.
std::optional<double> parse_cell(std::string_view cell, char group_mark);

/// The decimal mark that a numeric cell proves, or 0: 1,5 and 1.234,567 prove one; 1,234 does not.
char find_decimal_mark(std::string_view cell);

}  // namespace sunlit::xyz
