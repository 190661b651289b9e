#include "core/accel/height_map/height_pyramid.hpp"

#include <vector>

#include "parallel/pool.hpp"

namespace sunlit {
namespace {

using kernel::HeightMapView;

/// Bounds in height steps. With the lower one negated, both merge by a maximum, which vectorizes.
struct StepBounds {
    std::int16_t negated_low;
    std::int16_t high;
};
constexpr StepBounds no_bounds{-HeightMapView::height_step_count, -1};

StepBounds merge_bounds(StepBounds a, StepBounds b) {
    return {std::max(a.negated_low, b.negated_low), std::max(a.high, b.high)};
}

StepBounds get_sample_bounds(float value, float base_value, float steps_per_value) {
    const float steps = (value - base_value) * steps_per_value;
    // All bits are set for a sample, and none for a hole.
    const int kept = std::abs(value) < std::numeric_limits<float>::infinity() ? -1 : 0;
    const int step = int(std::bit_cast<float>(std::bit_cast<int>(steps) & kept));
    return {std::int16_t((-step & kept) | (no_bounds.negated_low & ~kept)),
            std::int16_t((step + 1) | ~kept)};
}

struct Level {
    std::int32_t* entries;
    int column_count;
    int row_count;
};

Level get_level(const HeightMapView& map, std::int32_t* pyramid, int level) {
    const int first_row =
        map.row_count - (2 * map.row_count >> level) + HeightMapView::level_row_gap * level;
    return {pyramid + std::size_t(first_row) * map.pyramid_pitch,
            ((map.column_count - 1) >> level) + 1, ((map.row_count - 1) >> level) + 1};
}

/// Each window of the finest level spans five samples each way.
void fill_finest(const HeightMapView& map, const Level& level, int first_row, int end_row) {
    const float steps_per_value = map.value_scale / map.height_step;
    const float base_value = map.base_value;
    const int column_count = map.column_count;
    std::vector<StepBounds> samples(column_count + 5, no_bounds);
    // The last five rows of samples, each merged along its length.
    std::vector<std::vector<StepBounds>> recent(5, std::vector<StepBounds>(level.column_count));
    for (int row = 2 * first_row; row <= 2 * end_row + 2; ++row) {
        const float* const values =
            map.values + std::size_t(std::min(row, map.row_count - 1)) * column_count;
        for (int i = 0; i < column_count; ++i) {
            samples[i] = get_sample_bounds(values[i], base_value, steps_per_value);
        }
        StepBounds* const line = recent[row % 5].data();
        for (int i = 0; i < level.column_count; ++i) {
            const StepBounds* const s = &samples[2 * i];
            line[i] = merge_bounds(merge_bounds(merge_bounds(s[0], s[1]), merge_bounds(s[2], s[3])),
                                   s[4]);
        }
        if (row % 2 == 0 && row >= 2 * first_row + 4) {
            std::int32_t* const out = level.entries + std::size_t(row / 2 - 2) * map.pyramid_pitch;
            for (int i = 0, end = level.column_count; i < end; ++i) {
                out[i] = std::bit_cast<std::int32_t>(
                    merge_bounds(merge_bounds(merge_bounds(recent[0][i], recent[1][i]),
                                              merge_bounds(recent[2][i], recent[3][i])),
                                 recent[4][i]));
            }
        }
    }
}

/// A window is tiled by every other window of the level below.
void fill_coarser(int pitch, const Level& below, const Level& level, int row) {
    const auto below_row = [&](int index) {
        return below.entries + std::size_t(std::min(index, below.row_count - 1)) * pitch;
    };
    const std::int32_t* const near = below_row(2 * row);
    const std::int32_t* const far = below_row(2 * row + 2);
    const auto both = [&](int i) {
        return merge_bounds(std::bit_cast<StepBounds>(near[i]), std::bit_cast<StepBounds>(far[i]));
    };
    for (int i = 0; i < level.column_count; ++i) {
        level.entries[std::size_t(row) * pitch + i] = std::bit_cast<std::int32_t>(
            merge_bounds(both(2 * i), both(std::min(2 * i + 2, below.column_count - 1))));
    }
}

}  // namespace

Buffer<std::int32_t> build_pyramid(HeightMapView& map) {
    constexpr int top = HeightMapView::top_level;
    map.pyramid_pitch = (map.column_count + 1) / 2;
    map.height_step = std::max(map.height, 1.0f) / (HeightMapView::height_step_count - 4);
    Buffer<std::int32_t> pyramid(
        std::size_t(map.row_count + HeightMapView::level_row_gap * top + 2) * map.pyramid_pitch);
    map.pyramid = pyramid.data();

    const Level finest = get_level(map, pyramid.data(), 1);
    parallel::for_chunks(finest.row_count, 32, [&](std::size_t begin, std::size_t end) {
        fill_finest(map, finest, int(begin), int(end));
    });
    for (int number = 2; number <= top; ++number) {
        const Level below = get_level(map, pyramid.data(), number - 1);
        const Level level = get_level(map, pyramid.data(), number);
        parallel::for_chunks(level.row_count, 64, [&](std::size_t begin, std::size_t end) {
            for (std::size_t row = begin; row < end; ++row) {
                fill_coarser(map.pyramid_pitch, below, level, int(row));
            }
        });
    }
    return pyramid;
}

}  // namespace sunlit
