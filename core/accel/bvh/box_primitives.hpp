// Primitives that are given as an array of boxes.
#pragma once

#include <algorithm>

#include "core/accel/bvh/build.hpp"

namespace sunlit::bvh {

class BoxPrimitives : public Primitives {
public:
    explicit BoxPrimitives(std::span<const Aabb> boxes) : boxes_(boxes) {}

    void compute_bounds(std::span<const std::uint32_t> indices,
                        PrimitiveBoundsBatch& bounds) const override {
        bounds = {};
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const Aabb& box = boxes_[indices[i]];
            for (int axis = 0; axis < 3; ++axis) {
                bounds.center[axis][i] = (box.lower[axis] + box.upper[axis]) / 2;
                bounds.half_size[axis][i] = (box.upper[axis] - box.lower[axis]) / 2;
            }
        }
    }

    void store(const LeafBatch& batch) override {
        std::ranges::transform(batch.leaves, batch.boxes, [&](NodeRef leaf) {
            Aabb total;
            for (const std::uint32_t index :
                 std::span(batch.primitive_indices + leaf.first, leaf.count)) {
                total.grow(boxes_[index]);
            }
            return total;
        });
    }

private:
    std::span<const Aabb> boxes_;
};

}  // namespace sunlit::bvh
