// Camera rays share an origin or a direction, so an entire tile traverses a BVH at once. Each box
// is projected to a rectangle of rays and a nearest depth, which culls boxes that lie between rays
// or behind the tile's current hits.
//
// Small boxes seldom occlude one another, so they are popped in batches. That leaves few loop exits
// to mispredict, and one batch is prefetched while another is intersected.
#pragma once

#include <span>
#include <utility>

#include "core/kernel/trace/bvh_view.hpp"
#include "core/kernel/trace/projected_boxes.hpp"

namespace sunlit::kernel {

/// A leaf that some ray of `rect` may hit.
struct VisibleLeaf {
    bvh::NodeRef leaf;
    RayRect rect;
};

/// The boxes of one batch that passed occlusion culling.
struct VisibleBatch {
    /// A batch ends at this many boxes or rays. Tuned with bench/micro/frame_benchmark.cpp.
    static constexpr int max_box_count = 16;
    static constexpr int max_ray_count = 8192;

    std::uint32_t nodes[max_box_count];
    VisibleLeaf leaves[max_box_count];
    std::size_t node_count = 0;
    std::size_t leaf_count = 0;
};

/// The traversal stack, with the nearest box on top.
class TileStack {
public:
    SUNLIT_INLINE explicit TileStack(const TileRays& rays) {
        first_[0] = count_[0] = nearest_[0] = 0;
        rect_[0] = std::bit_cast<std::int32_t>(
            RayRect{0, std::uint8_t(rays.column_count - 1), 0, std::uint8_t(rays.row_count - 1)});
    }

    [[nodiscard]] bool is_empty() const { return size_ == 0; }

    SUNLIT_INLINE void pop(const float* depth, VisibleBatch& batch) {
        int top = size_;
        std::size_t nodes = 0;
        std::size_t leaves = 0;
        int ray_budget = top > max_batching_size ? 1 : VisibleBatch::max_ray_count;
        do {
            --top;
            const bvh::NodeRef child{std::uint32_t(first_[top]), std::uint32_t(count_[top])};
            const auto rect = std::bit_cast<RayRect>(rect_[top]);
            const int is_visible =
                is_any_deeper(depth, rect, std::bit_cast<float>(nearest_[top])) ? 1 : 0;
            const int is_leaf = child.count != 0 ? 1 : 0;
            batch.nodes[nodes] = child.first;
            nodes += is_visible & (1 - is_leaf);
            batch.leaves[leaves] = {child, rect};
            leaves += is_visible & is_leaf;
            ray_budget -= std::max(rect.get_ray_count(),
                                   VisibleBatch::max_ray_count / VisibleBatch::max_box_count);
        } while ((ray_budget > 0 ? top : 0) != 0);
        size_ = top;
        batch.node_count = nodes;
        batch.leaf_count = leaves;
    }

    /// Pushes the visible children of the first `count` of `nodes`.
    SUNLIT_INLINE void push(const NodePacket& nodes, int count, const TileRays& rays,
                            const Float3* padding) {
        const ProjectedBoxes boxes = project_boxes(nodes, rays, padding);
        // The lane index replaces the low bits of the depth, which is conservative.
        const Int keys = sort_descending(
            select(Mask::from_bits(boxes.visible_mask & first_lanes(count * bvh::node_width)),
                   (reinterpret<std::int32_t>(boxes.nearest) & (0x7fffffff & -width)) | Int::iota(),
                   Int(-1)));
        const unsigned visible = bits(keys >= 0);
        const Int lanes = keys & (width - 1);
        const int top = size_;
        store_compressed(first_ + top, permute(nodes.load_refs(&bvh::Node::first), lanes), visible);
        store_compressed(count_ + top, permute(nodes.load_refs(&bvh::Node::count), lanes), visible);
        store_compressed(nearest_ + top, keys & -width, visible);
        store_compressed(rect_ + top, permute(boxes.rects, lanes), visible);
        size_ = top + std::popcount(visible);
    }

private:
    /// Above this size boxes are popped singly, so that `max_depth` bounds the capacity.
    static constexpr int max_batching_size = 256;
    static constexpr int capacity = max_batching_size +
                                    VisibleBatch::max_box_count * bvh::node_width +
                                    bvh::max_depth * (bvh::node_width - 1) + width;

    std::int32_t first_[capacity];
    std::int32_t count_[capacity];
    std::int32_t nearest_[capacity];
    std::int32_t rect_[capacity];
    int size_ = 1;
};

/// Calls `visit(leaves)`, roughly from front to back, with the leaves that some ray may hit in
/// front of its `depth`. The visitor lowers `depth` as it finds hits. See `project_boxes` for
/// `padding`.
template <class Bvh, class Visit>
void traverse_tile(const Bvh& bvh, const TileRays& tile, const float* depth, WorkCounters* counters,
                   Visit&& visit, const Float3* padding = nullptr) {
    const TileRays rays = tile;
    TileStack stack(rays);
    VisibleBatch batches[2];
    std::span<const VisibleLeaf> prefetched;
    for (int parity = 0; !stack.is_empty(); parity ^= 1) {
        VisibleBatch& batch = batches[parity];
        stack.pop(depth, batch);
        const std::span nodes(batch.nodes, batch.node_count);
        const std::span<const VisibleLeaf> leaves(batch.leaves, batch.leaf_count);
        for (const std::uint32_t node : nodes) {
            bvh.get_node(node).prefetch();
        }
        for (const VisibleLeaf& visible : leaves) {
            bvh.prefetch(visible.leaf);
        }
        if (const std::span ready = std::exchange(prefetched, leaves); !ready.empty()) {
            visit(ready);
        }
        if (counters != nullptr) {
            counters->boxes += bvh::node_width * nodes.size();
        }
        for (int remaining = nodes.size(); remaining > 0; remaining -= NodePacket::size) {
            NodePacket farthest;
            for (int i = 0; i < NodePacket::size; ++i) {
                farthest.node[i] = &bvh.get_node(nodes[std::max(remaining - 1 - i, 0)]);
            }
            stack.push(farthest, remaining, rays, padding);
        }
    }
    if (!prefetched.empty()) {
        visit(prefetched);
    }
}

}  // namespace sunlit::kernel
