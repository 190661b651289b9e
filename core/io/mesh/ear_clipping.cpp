// An ear is a convex vertex whose triangle holds no reflex vertex (Meisters, 1975). Clipping one
// changes only its two neighbors, and a k-d tree finds the reflex vertices, so a polygon of a
// million vertices takes seconds, not hours.
#include "core/io/mesh/ear_clipping.hpp"

#include <deque>
#include <span>

namespace sunlit {
namespace {

/// Positive if c lies to the left of the line from a to b.
double compute_orientation(const Float2& a, const Float2& b, const Float2& c) {
    return (double{b[0]} - a[0]) * (double{c[1]} - a[1]) -
           (double{b[1]} - a[1]) * (double{c[0]} - a[0]);
}

using Ear = std::array<Float2, 3>;

struct Rectangle {
    Float2 lower;
    Float2 upper;

    void grow(const Float2& point) {
        lower = {std::min(lower[0], point[0]), std::min(lower[1], point[1])};
        upper = {std::max(upper[0], point[0]), std::max(upper[1], point[1])};
    }
    [[nodiscard]] bool intersects(const Ear& ear) const {
        for (int axis = 0; axis < 2; ++axis) {
            const auto [low, high] = std::minmax({ear[0][axis], ear[1][axis], ear[2][axis]});
            if (high < lower[axis] || low > upper[axis]) {
                return false;
            }
        }
        for (int side = 0; side < 3; ++side) {
            const Float2& a = ear[side];
            const Float2& b = ear[(side + 1) % 3];
            const Float2 leftmost{b[1] < a[1] ? upper[0] : lower[0],
                                  b[0] > a[0] ? upper[1] : lower[1]};
            if (compute_orientation(a, b, leftmost) < 0) {
                return false;
            }
        }
        return true;
    }
};

class EarClipper {
public:
    explicit EarClipper(const std::vector<Float2>& outline)
        : points_(outline),
          vertices_(outline.size()),
          steps_left_(outline.size() * 1024 + 1000000) {
        const auto count = static_cast<std::uint32_t>(outline.size());
        for (std::uint32_t i = 0; i < count; ++i) {
            vertices_[i] = {.previous = (i + count - 1) % count, .next = (i + 1) % count};
        }
        for (std::uint32_t i = 0; i < count; ++i) {
            if (get_orientation(i) <= 0) {
                tree_.push_back({.vertex = i});
            }
        }
        build(tree_);
    }

    std::optional<std::vector<Triangle>> run() {
        while (!is_complete()) {
            const std::size_t before = triangles_.size();
            clip_queued_ears();
            if (steps_left_ <= 0) {
                return std::nullopt;
            }
            if (triangles_.size() == before) {
                clip_any_convex_vertex();
            }
        }
        return std::move(triangles_);
    }

private:
    struct Vertex {
        std::uint32_t previous = 0;
        std::uint32_t next = 0;
        /// The number of its entries in the queue; only the last counts.
        std::uint32_t queued = 0;
        bool clipped = false;
    };
    /// The middle node of a range is its root.
    struct Node {
        std::uint32_t vertex = 0;
        Rectangle bounds{};
        /// Whether the subtree may still hold a reflex vertex.
        bool has_reflex_vertex = true;
    };

    [[nodiscard]] bool is_complete() const { return triangles_.size() + 2 == points_.size(); }
    [[nodiscard]] Ear get_ear(std::uint32_t i) const {
        return {points_[vertices_[i].previous], points_[i], points_[vertices_[i].next]};
    }
    [[nodiscard]] double get_orientation(std::uint32_t i) const {
        const Ear ear = get_ear(i);
        return compute_orientation(ear[0], ear[1], ear[2]);
    }

    void build(std::span<Node> nodes) {
        if (nodes.empty()) {
            return;
        }
        Rectangle bounds{points_[nodes[0].vertex], points_[nodes[0].vertex]};
        for (const Node& node : nodes) {
            bounds.grow(points_[node.vertex]);
        }
        const bool wide = bounds.upper[0] - bounds.lower[0] > bounds.upper[1] - bounds.lower[1];
        const int axis = wide ? 0 : 1;
        const std::size_t middle = nodes.size() / 2;
        std::nth_element(nodes.begin(), nodes.begin() + middle, nodes.end(),
                         [&](const Node& a, const Node& b) {
                             return points_[a.vertex][axis] < points_[b.vertex][axis];
                         });
        nodes[middle].bounds = bounds;
        build(nodes.first(middle));
        build(nodes.subspan(middle + 1));
    }

    /// Whether the outline enters the ear at vertex `i`. One that lies on a vertex of the ear, as
    /// the opposite side of a bridge edge does, enters only if one of its edges points inward.
    [[nodiscard]] bool enters_ear(std::uint32_t i, const Ear& ear) const {
        const Float2& point = points_[i];
        for (int k = 0; k < 3; ++k) {
            if (point == ear[k]) {
                const auto is_inward = [&](std::uint32_t other) {
                    return compute_orientation(point, ear[(k + 1) % 3], points_[other]) > 0 &&
                           compute_orientation(ear[(k + 2) % 3], point, points_[other]) > 0;
                };
                return is_inward(vertices_[i].previous) || is_inward(vertices_[i].next);
            }
        }
        return Rectangle{point, point}.intersects(ear);
    }

    bool is_blocked(std::span<Node> nodes, const Ear& ear) {
        const auto may_have_reflex_vertex = [](std::span<Node> range) {
            return !range.empty() && range[range.size() / 2].has_reflex_vertex;
        };
        const std::size_t middle = nodes.size() / 2;
        --steps_left_;
        if (!may_have_reflex_vertex(nodes) || !nodes[middle].bounds.intersects(ear)) {
            return false;
        }
        const std::uint32_t i = nodes[middle].vertex;
        const bool reflex = !vertices_[i].clipped && get_orientation(i) <= 0;
        const std::span<Node> low = nodes.first(middle);
        const std::span<Node> high = nodes.subspan(middle + 1);
        const bool blocked =
            (reflex && enters_ear(i, ear)) || is_blocked(low, ear) || is_blocked(high, ear);
        nodes[middle].has_reflex_vertex =
            reflex || may_have_reflex_vertex(low) || may_have_reflex_vertex(high);
        return blocked;
    }

    void clip(std::uint32_t i) {
        Vertex& vertex = vertices_[i];
        triangles_.push_back({vertex.previous, i, vertex.next});
        vertex.clipped = true;
        vertices_[vertex.previous].next = vertex.next;
        vertices_[vertex.next].previous = vertex.previous;
        remaining_vertex_ = vertex.next;
    }

    /// Neighbors go to the back of the queue, which keeps triangles small and searches short.
    void clip_queued_ears() {
        std::deque<std::uint32_t> queue;
        const auto enqueue = [&](std::uint32_t i) {
            ++vertices_[i].queued;
            queue.push_back(i);
        };
        for (std::uint32_t i = remaining_vertex_; vertices_[i].queued == 0; i = vertices_[i].next) {
            enqueue(i);
        }
        for (; !queue.empty() && !is_complete() && --steps_left_ > 0; queue.pop_front()) {
            const std::uint32_t i = queue.front();
            if (--vertices_[i].queued != 0) {
                continue;
            }
            const double orientation = get_orientation(i);
            if (orientation == 0 || (orientation > 0 && !is_blocked(tree_, get_ear(i)))) {
                clip(i);
                enqueue(vertices_[i].previous);
                enqueue(vertices_[i].next);
            }
        }
    }

    /// An outline that crosses itself may have no ear.
    void clip_any_convex_vertex() {
        std::uint32_t i = vertices_[remaining_vertex_].next;
        while (i != remaining_vertex_ && get_orientation(i) < 0) {
            i = vertices_[i].next;
        }
        clip(i);
    }

    const std::vector<Float2>& points_;
    std::vector<Vertex> vertices_;
    std::vector<Node> tree_;
    std::vector<Triangle> triangles_;
    std::uint32_t remaining_vertex_ = 0;
    std::int64_t steps_left_;
};

}  // namespace

std::optional<std::vector<Triangle>> clip_ears(const std::vector<Float2>& outline) {
    return EarClipper(outline).run();
}

}  // namespace sunlit
