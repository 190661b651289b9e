// Parallel lines, one sample apart, cross the map away from the sun. Each carries the height of the
// shadow along it, which falls at a constant rate and rises to the terrain at every row and column
// that the line crosses (Timonen and Westerholm, "Scalable height field self-shadowing", 2010). A
// sample tests the nearest crossing of its own ray exactly, and interpolates the rest from the
// lines on both sides. All lines cross a row at the same fraction, so every loop is vectorized.
#include "core/render/relief_shadows.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// The lines that one job sweeps.
constexpr int strip_width = 512;
/// The samples on each side of a strip that its lines and rays may touch.
constexpr int strip_margin = 4;
/// Finite, so that it can be interpolated.
constexpr float no_shadow = -1e30f;

/// The samples along one axis of the map.
struct SweepAxis {
    int count;
    std::ptrdiff_t stride;
    /// Of those that get a result.
    int output_begin;
    int output_end;
};

/// The map, turned so that each step of a line moves one sample along `major`, away from the sun,
/// and `slope` samples, at most 1, along `minor`.
struct Sweep {
    SweepAxis major;
    SweepAxis minor;
    /// The index of sample (0, 0) in the map's values.
    std::ptrdiff_t origin = 0;
    double slope = 0;
    /// How far a ray falls in one step.
    float drop = 0;
    /// The longest possible shadow, in steps.
    int max_step_count = 0;
};

Sweep make_sweep(const kernel::HeightMapView& map, Vec3 to_sun, int first_row, int row_count) {
    Sweep sweep{{map.row_count, map.column_count, first_row, first_row + row_count},
                {map.column_count, 1, 0, map.column_count}};
    double along = to_sun.z;
    double across = to_sun.x;
    // Steps from row to row read contiguous memory, so a diagonal sun takes them.
    if (std::abs(across) > std::abs(along) * (1 + 1e-6)) {
        std::swap(sweep.major, sweep.minor);
        std::swap(along, across);
    }
    if (SweepAxis& major = sweep.major; along > 0) {
        sweep.origin = (major.count - 1) * major.stride;
        major = {major.count, -major.stride, major.count - major.output_end,
                 major.count - major.output_begin};
    }
    sweep.slope = -across / std::abs(along);
    if (std::abs(sweep.slope - std::round(sweep.slope)) < 2e-6) {
        sweep.slope = std::round(sweep.slope);
    }
    sweep.drop = float(to_sun.y / std::abs(along));
    sweep.max_step_count =
        int(std::min<double>(map.height / sweep.drop * 1.01 + 3, sweep.major.count));
    return sweep;
}

class StripSweeper {
public:
    /// Line `first_line` starts at that position along the minor axis.
    StripSweeper(const kernel::HeightMapView& map, const Sweep& sweep, int first_line)
        : map_(map), sweep_(sweep), first_line_(first_line) {
        shadow_.fill(no_shadow);
        distant_shadow_.fill(no_shadow);
        for (SampleRow& row : rows_) {
            row.fill(std::numeric_limits<float>::quiet_NaN());
        }
    }

    /// `mask` starts at the sample whose index in the map's values is `mask_origin`.
    void run(std::uint8_t* mask, std::ptrdiff_t mask_origin) {
        const auto has_output = [&](int step) {
            const int first = first_line_ + get_offset(step);
            return first + strip_width >= sweep_.minor.output_begin &&
                   first < sweep_.minor.output_end;
        };
        int begin = sweep_.major.output_begin;
        int end = sweep_.major.output_end;
        while (begin < end && !has_output(begin)) {
            ++begin;
        }
        while (begin < end && !has_output(end - 1)) {
            --end;
        }
        for (int step = std::max(begin - sweep_.max_step_count, 0); begin < end && step < end;
             ++step) {
            load_row(step);
            if (step >= begin) {
                test_samples(step, mask, sweep_.origin + step * sweep_.major.stride - mask_origin);
            }
            advance_lines(step);
        }
    }

private:
    using SampleRow = std::array<float, strip_width + 2 * strip_margin>;
    using LineHeights = std::array<float, strip_width + 1>;

    /// The whole samples that a line has moved along the minor axis.
    [[nodiscard]] int get_offset(int step) const { return int(std::floor(sweep_.slope * step)); }

    /// The heights of row `step`, from the one that is `offset` samples past the first line's
    /// start.
    [[nodiscard]] const float* get_heights(int step, int offset) const {
        return &rows_[step & 1][strip_margin + offset - get_offset(step)];
    }

    void load_row(int step) {
        SampleRow& row = rows_[step & 1];
        const int first = first_line_ + get_offset(step) - strip_margin;
        const int begin = std::clamp(-first, 0, int(row.size()));
        const int end = std::clamp(sweep_.minor.count - first, begin, int(row.size()));
        std::fill(row.begin(), row.begin() + begin, std::numeric_limits<float>::quiet_NaN());
        std::fill(row.begin() + end, row.end(), std::numeric_limits<float>::quiet_NaN());
        const float* const values = map_.values + sweep_.origin + step * sweep_.major.stride;
        const float base = map_.base_value;
        const float scale = map_.value_scale;
        const auto copy_heights = [&](std::ptrdiff_t stride) {
            for (int index = begin; index < end; ++index) {
                // An infinite value, which is a hole too, becomes NaN.
                const float value = values[(first + index) * stride];
                row[index] = (value - base) * scale + value * 0;
            }
        };
        // The constant lets the compiler use contiguous loads.
        sweep_.minor.stride == 1 ? copy_heights(1) : copy_heights(sweep_.minor.stride);
    }

    /// Raises `heights` to `a` and `b` mixed by `weight`, less `drop`. A hole changes nothing.
    static void raise_heights(LineHeights& heights, const float* a, const float* b, float weight,
                              float drop) {
        // An endpoint with no weight may be a hole.
        a = weight == 1 ? b : a;
        b = weight == 0 ? a : b;
        for (std::size_t index = 0; index < heights.size(); ++index) {
            const float height = a[index] + (b[index] - a[index]) * weight - drop;
            heights[index] = height > heights[index] ? height : heights[index];
        }
    }

    void advance_lines(int step) {
        const double position = sweep_.slope * step;
        const int offset = get_offset(step);
        const float drop = sweep_.drop;
        for (std::size_t index = 0; index < shadow_.size(); ++index) {
            distant_shadow_[index] = shadow_[index] - drop;
        }
        if (const int previous_offset = get_offset(step - 1); previous_offset != offset) {
            const int crossed = std::max(offset, previous_offset);
            const auto fraction =
                float(std::clamp(1 - (position - crossed) / sweep_.slope, 0.0, 1.0));
            if (fraction < 1) {
                raise_heights(distant_shadow_, get_heights(step - 1, crossed),
                              get_heights(step, crossed), fraction, drop * (1 - fraction));
            }
        }
        shadow_ = distant_shadow_;
        const float* const heights = get_heights(step, offset);
        raise_heights(shadow_, heights, heights + 1, float(position - offset), 0);
    }

    /// The lines must be at the previous step. `row_index` is that of the row's sample 0 in `mask`.
    void test_samples(int step, std::uint8_t* mask, std::ptrdiff_t row_index) const {
        const double position = sweep_.slope * step;
        const auto offset = int(std::ceil(position));
        const auto weight = float(offset - position);
        const float drop = sweep_.drop;
        LineHeights shadow{};
        for (int index = 0; index < strip_width; ++index) {
            shadow[index] =
                distant_shadow_[index] * (1 - weight) + distant_shadow_[index + 1] * weight - drop;
        }
        const double back = std::floor(-sweep_.slope);
        const float* const previous = get_heights(step - 1, offset + int(back));
        raise_heights(shadow, previous, previous + 1, float(-sweep_.slope - back), drop);

        const float* const heights = get_heights(step, offset);
        const int first = first_line_ + offset;
        const int begin = std::max(sweep_.minor.output_begin - first, 0);
        const int end = std::min(sweep_.minor.output_end - first, strip_width);
        const auto write_mask = [&](std::ptrdiff_t stride) {
            for (int index = begin; index < end; ++index) {
                mask[row_index + (first + index) * stride] = shadow[index] > heights[index] ? 1 : 0;
            }
        };
        sweep_.minor.stride == 1 ? write_mask(1) : write_mask(sweep_.minor.stride);
    }

    const kernel::HeightMapView& map_;
    const Sweep& sweep_;
    int first_line_;
    /// The current row and the previous one, by the parity of their step.
    std::array<SampleRow, 2> rows_{};
    /// The height of the shadow on each line, with and without the terrain of the current row.
    LineHeights shadow_{};
    LineHeights distant_shadow_{};
};

}  // namespace

Buffer<std::uint8_t> sweep_shadows(const kernel::HeightMapView& map, Vec3 to_sun, int first_row,
                                   int row_count) {
    Buffer<std::uint8_t> mask(std::size_t(row_count) * map.column_count);
    const bool is_overhead = std::hypot(to_sun.x, to_sun.z) * (map.height + 1) < 1e-3 * to_sun.y;
    if (to_sun.y <= 0 || is_overhead) {
        std::ranges::fill(mask, is_overhead ? 0 : 1);
        return mask;
    }
    const Sweep sweep = make_sweep(map, to_sun, first_row, row_count);
    const auto [min_shift, max_shift] =
        std::minmax({sweep.slope * sweep.major.output_begin, sweep.slope * sweep.major.output_end});
    const int first_line = sweep.minor.output_begin - int(std::ceil(max_shift));
    const int end_line = sweep.minor.output_end - int(std::floor(min_shift));
    parallel::for_chunks(end_line - first_line, strip_width,
                         [&](std::size_t begin, std::size_t /*end*/) {
                             StripSweeper(map, sweep, first_line + int(begin))
                                 .run(mask.data(), std::ptrdiff_t{first_row} * map.column_count);
                         });
    return mask;
}

}  // namespace sunlit
