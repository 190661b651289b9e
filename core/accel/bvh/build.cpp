// The top-down BVH8 builder, shared by the LBVH and the binned SAH.
#include "core/accel/bvh/build.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

#include "core/accel/bvh/binary_subtree.hpp"
#include "core/accel/bvh/binned_sah_splitter.hpp"
#include "core/accel/bvh/morton_splitter.hpp"
#include "core/accel/bvh/store_node.hpp"
#include "parallel/pool.hpp"

namespace sunlit::bvh {
namespace {

/// From this depth on ranges are split by count, which ends any BVH within `max_depth`.
constexpr int max_spatial_split_depth = max_depth - 12;

bool is_interior(PrimitiveRange range) { return range.size() > max_leaf_size; }

/// What a node inherits from its parent.
struct BuildState {
    int depth = 0;
    /// Set below a node whose primitives coincide.
    bool splits_by_count = false;
};

template <class Splitter>
class Builder {
public:
    Builder(Primitives& primitives, Splitter splitter, Bvh& bvh)
        : primitives_(primitives), splitter_(std::move(splitter)), bvh_(bvh) {}

    Aabb build_root(PrimitiveRange range) {
        // Unused pages of this array are never touched.
        bvh_.nodes.resize(get_max_node_count(range.size()));
        bvh_.primitive_indices.resize(range.size());
        const Aabb box = build_node(bvh_.nodes[0], range, {});
        bvh_.nodes.resize(node_count_);
        return box;
    }

private:
    ChildRanges choose_children(PrimitiveRange range, BuildState& state) {
        if (++state.depth < max_spatial_split_depth && !state.splits_by_count) {
            if (const std::optional<ChildRanges> children = splitter_.split_node(range)) {
                return *children;
            }
        }
        state.splits_by_count = true;
        return split_into_children(range, split_by_count);
    }

    /// Interior children take the node indices from `first_interior` on.
    static std::array<NodeRef, node_width> make_child_refs(const ChildRanges& children,
                                                           std::uint32_t first_interior) {
        std::array<NodeRef, node_width> refs{};
        for (int i = 0; i < children.count; ++i) {
            const PrimitiveRange range = children.ranges[i];
            refs[i] = is_interior(range) ? NodeRef{first_interior++, 0}
                                         : NodeRef{range.begin, range.size()};
        }
        return refs;
    }

    Aabb build_node(Node& node, PrimitiveRange range, BuildState state) {
        if (range.size() <= LeafBatch::max_primitive_count) {
            return build_subtree(node, range, state);
        }
        const ChildRanges children = choose_children(range, state);
        const auto& ranges = children.ranges;
        std::array refs = make_child_refs(
            children,
            node_count_.fetch_add(std::count_if(ranges.begin(), ranges.end(), is_interior)));
        std::array<Aabb, node_width> boxes;
        const auto for_each = state.depth == 1 ? parallel::for_each : parallel::for_each_branch;
        for_each(children.count, [&](std::size_t i) {
            boxes[i] = is_interior(ranges[i])
                           ? build_node(bvh_.nodes[refs[i].first], ranges[i], state)
                           : build_leaf(ranges[i], refs[i]);
        });
        return store_node(
            node, true, [&](int slot) { return refs[slot]; },
            [&](int slot) { return boxes[slot]; });
    }

    Aabb build_leaf(PrimitiveRange range, NodeRef& leaf) {
        Aabb box;
        store_leaves(range, {&leaf, 1}, &box);
        return box;
    }

    void store_leaves(PrimitiveRange range, std::span<NodeRef> leaves, Aabb* boxes) {
        std::uint32_t* const indices = bvh_.primitive_indices.data();
        splitter_.copy_indices(range, indices + range.begin);
        if constexpr (requires { splitter_.release(range); }) {
            splitter_.release(range);
        }
        primitives_.store({indices, range, leaves, boxes});
    }

    /// Builds the topology top-down, stores all leaves in one batch, and computes the boxes
    /// bottom-up.
    [[gnu::noinline]] Aabb build_subtree(Node& root, PrimitiveRange range, BuildState state) {
        struct Scratch {
            BinarySubtree subtree;
            /// Indexed by `BinarySubtree::ChildIndices`.
            Aabb boxes[BinarySubtree::index_count];
            NodeRef refs[BinarySubtree::index_count];
        };
        // Sized for one leaf a primitive, and left uninitialized so that most pages stay untouched.
        thread_local const auto memory =
            std::make_unique_for_overwrite<std::byte[]>(sizeof(Scratch));
        auto* const scratch = std::launder(reinterpret_cast<Scratch*>(memory.get()));
        auto& [subtree, boxes, refs] = *scratch;
        boxes[0] = {};
        refs[0] = {};
        const int spatial_levels =
            state.splits_by_count ? 0 : max_spatial_split_depth - state.depth;
        auto split_spatially = splitter_.make_subtree_splitter(range);
        subtree.split(range, [&](std::span<const PrimitiveRange> ranges, Split* splits, int level) {
            if (level < spatial_levels) {
                split_spatially(ranges, splits);
            } else {
                std::ranges::transform(ranges, splits, split_by_count);
            }
        });

        subtree.collapse_to_bvh8();

        const std::span nodes = subtree.get_nodes();
        const std::span leaves = subtree.get_leaves();
        const std::uint32_t base = node_count_.fetch_add(nodes.size() - 1) - 1;
        for (std::uint32_t index = 1; index < nodes.size(); ++index) {
            refs[BinarySubtree::first_node + index] = {base + index, 0};
            bvh_.nodes[base + index].prefetch();
        }
        std::ranges::copy(leaves, refs + BinarySubtree::first_leaf);
        store_leaves(range, {refs + BinarySubtree::first_leaf, leaves.size()},
                     boxes + BinarySubtree::first_leaf);

        for (int index = nodes.size() - 1; index >= 0; --index) {
            Node& node = index == 0 ? root : bvh_.nodes[base + index];
            const BinarySubtree::ChildIndices children = nodes[index];
            // Most nodes hold only leaves, where sorting would not repay its cost.
            const bool has_interior_child = std::ranges::max(children) >= BinarySubtree::first_node;
            boxes[BinarySubtree::first_node + index] = store_node(
                node, has_interior_child, [&](int slot) { return scratch->refs[children[slot]]; },
                [&](int slot) { return scratch->boxes[children[slot]]; });
        }
        return boxes[BinarySubtree::first_node];
    }

    Primitives& primitives_;
    Splitter splitter_;
    Bvh& bvh_;
    alignas(64) std::atomic<std::uint32_t> node_count_{1};
};

}  // namespace

Bvh build(Primitives& primitives, std::uint32_t count, const Aabb& extent,
          const BuildOptions& options) {
    Bvh bvh;
    const Aabb box =
        options.is_thorough
            ? Builder(primitives, BinnedSahSplitter(primitives, count), bvh).build_root({0, count})
            : Builder(primitives, MortonSplitter(primitives, count, extent, options.kernel), bvh)
                  .build_root({0, count});
    if (box.lower[0] <= box.upper[0]) {
        bvh.bounds = {{box.lower[0], box.lower[1], box.lower[2]},
                      {box.upper[0], box.upper[1], box.upper[2]}};
    }
    return bvh;
}

}  // namespace sunlit::bvh
