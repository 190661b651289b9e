#include "core/accel/bvh/binned_sah_splitter.hpp"

#include <bit>

#include "parallel/pool.hpp"

namespace sunlit::bvh {
namespace {

using simd::Quad;

constexpr int bin_count = 16;

struct Bin {
    Aabb box;
    std::uint32_t count = 0;

    void add(const Bin& other) {
        box.grow(other.box);
        count += other.count;
    }
    /// A leaf is tested with SIMD, so its cost does not depend on how full it is.
    [[nodiscard]] float get_cost() const {
        const std::uint32_t leaf_count = (count + max_leaf_size - 1) / max_leaf_size;
        return box.get_half_area() * static_cast<float>(leaf_count);
    }
    /// The bits of a positive float are in the same order as its values.
    [[nodiscard]] std::uint32_t get_priority() const {
        return count > max_leaf_size ? std::bit_cast<std::uint32_t>(box.get_half_area()) + 1 : 0;
    }
};

/// Lanes 0 to 2 are the center. Lane 3 is the size: splitting on it keeps a few large primitives
/// from inflating the boxes of many small ones.
Quad get_features(const Float3& center, const Float3& half_size) {
    return Quad{center[0], center[1], center[2], half_size[0] + half_size[1] + half_size[2]};
}

}  // namespace

BinnedSahSplitter::BinnedSahSplitter(const Primitives& primitives, std::uint32_t count)
    : items_(count) {
    parallel::for_chunks(count, batch_size, [&](std::size_t begin, std::size_t end) {
        PrimitiveBoundsBatch bounds;
        primitives.compute_range_bounds(begin, end - begin, bounds);
        for (std::size_t i = 0; i < end - begin; ++i) {
            const auto get_xyz = [&](const auto& rows) {
                return Float3{rows[0][i], rows[1][i], rows[2][i]};
            };
            items_[begin + i] = {get_xyz(bounds.center), get_xyz(bounds.half_size),
                                 std::uint32_t(begin + i)};
        }
    });
}

void BinnedSahSplitter::copy_indices(PrimitiveRange range, std::uint32_t* indices) const {
    std::transform(items_.begin() + range.begin, items_.begin() + range.end, indices,
                   [](const Item& item) { return item.index; });
}

std::optional<ChildRanges> BinnedSahSplitter::split_node(PrimitiveRange range) {
    const ChildRanges children = split_into_children(
        range, [&](PrimitiveRange child_range) { return find_split(child_range); });
    return children.count > 1 ? std::optional(children) : std::nullopt;
}

void BinnedSahSplitter::find_splits(std::span<const PrimitiveRange> ranges, Split* splits) {
    std::ranges::transform(ranges, splits, [&](PrimitiveRange range) {
        const Split best = find_split(range);
        return best.index != 0 ? best : split_by_count(range);
    });
}

Split BinnedSahSplitter::find_split(PrimitiveRange range) {
    const std::span items = std::span(items_).subspan(range.begin, range.size());
    Aabb extent;
    for (const Item& item : items) {
        extent.grow(get_features(item.center, item.half_size));
    }
    const Quad spread = extent.upper - extent.lower;
    const Quad scale = spread > 1e-20f ? (bin_count - 0.01f) / spread : Quad{};
    const auto get_bins = [&](const Item& item) {
        return simd::truncate((get_features(item.center, item.half_size) - extent.lower) * scale);
    };
    Bin binned[4][bin_count];
    for (const Item& item : items) {
        const Quad center = simd::load_quad(item.center.data());
        const Quad half{item.half_size[0], item.half_size[1], item.half_size[2]};
        const simd::IntQuad bin = get_bins(item);
        for (int feature = 0; feature < 4; ++feature) {
            binned[feature][bin[feature]].add({{center - half, center + half}, 1});
        }
    }

    Split best;
    float min_cost = std::numeric_limits<float>::infinity();
    int best_feature = 0;
    int last_bin = 0;
    for (int feature = 0; feature < 4; ++feature) {
        Bin after[bin_count];
        for (int bin = bin_count - 1; bin > 0; --bin) {
            (after[bin - 1] = after[bin]).add(binned[feature][bin]);
        }
        Bin before;
        for (int bin = 0; after[bin].count != 0; ++bin) {
            before.add(binned[feature][bin]);
            if (const float cost = before.get_cost() + after[bin].get_cost(); cost < min_cost) {
                best = {range.begin + before.count,
                        {before.get_priority(), after[bin].get_priority()}};
                std::tie(min_cost, best_feature, last_bin) = std::tie(cost, feature, bin);
            }
        }
    }
    static_cast<void>(std::partition(items.begin(), items.end(), [&](const Item& item) {
        return get_bins(item)[best_feature] <= last_bin;
    }));
    return best;
}

}  // namespace sunlit::bvh
