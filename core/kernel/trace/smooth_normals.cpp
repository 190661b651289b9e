// Vertex normals for meshes that have none. The BVH finds the triangles around a vertex by
// position, so triangle soups need no welding, and no adjacency is stored.
#include "core/abi/traverse_bvh.hpp"
#include "core/kernel/trace/hit_triangles.hpp"

namespace sunlit::kernel {
namespace {

/// Keeps the work linear where a great many triangles meet or overlap.
constexpr int max_step_count = 512;

struct Faces {
    TriangleVertices vertex;
    Vector normal;
    Float twice_area;

    SUNLIT_INLINE explicit Faces(const TriangleVertices& vertices) : vertex(vertices) {
        const Vector scaled = cross(vertex[1] - vertex[0], vertex[2] - vertex[0]);
        twice_area = sqrt(max(dot(scaled, scaled), 1e-37f));
        normal = scaled * (1.0f / twice_area);
    }

    [[nodiscard]] SUNLIT_INLINE Float get_weight(int k) const {
        const Float along = dot(vertex[(k + 1) % 3] - vertex[k], vertex[(k + 2) % 3] - vertex[k]);
        return compute_smoothing_weight(twice_area, along);
    }
};

class VertexNormalSums {
public:
    SUNLIT_INLINE VertexNormalSums(const TriangleVertices& vertices, unsigned lanes)
        : faces_(vertices), lanes_(Mask::from_bits(lanes)) {
        const Vector lower = min(min(faces_.vertex[0], faces_.vertex[1]), faces_.vertex[2]);
        const Vector upper = max(max(faces_.vertex[0], faces_.vertex[1]), faces_.vertex[2]);
        const auto reduce_valid = [&](Float v) {
            return reduce_min(select(lanes_, v, Float(infinity)));
        };
        lower_ = {reduce_valid(lower.x), reduce_valid(lower.y), reduce_valid(lower.z)};
        upper_ = {-reduce_valid(-upper.x), -reduce_valid(-upper.y), -reduce_valid(-upper.z)};
    }

    /// The children whose boxes contain one of the vertices.
    [[nodiscard]] SUNLIT_INLINE unsigned select_children(const bvh::Node& node) const {
        unsigned children = bits(overlap(Vector8::load(node.lower, 0), Vector8::load(node.upper, 0),
                                         Vector8(lower_), Vector8(upper_)));
        for (const int slot : SetBits(children)) {
            const Vector lower(node.lower[0][slot], node.lower[1][slot], node.lower[2][slot]);
            const Vector upper(node.upper[0][slot], node.upper[1][slot], node.upper[2][slot]);
            const auto contains = [&](const Vector& point) {
                return overlap(point, point, lower, upper);
            };
            const Mask contained = contains(faces_.vertex[0]) | contains(faces_.vertex[1]) |
                                   contains(faces_.vertex[2]);
            children ^= unsigned{!any(contained & lanes_)} << slot;
        }
        return children;
    }

    SUNLIT_INLINE void add(const Faces& faces, unsigned lanes) {
        // One list for all three vertices makes one loop, and so one mispredicted branch.
        float point[3][4 * width];
        float normal[3][4 * width];
        float weight[4 * width];
        int count = 0;
        for (int k = 0; k < 3; ++k) {
            const Vector& vertex = faces.vertex[k];
            const unsigned near =
                lanes & bits(overlap(vertex, vertex, Vector(lower_), Vector(upper_)));
            append(point, count, vertex, near);
            append(normal, count, faces.normal, near);
            store_compressed(weight + count, faces.get_weight(k), near);
            count += std::popcount(near);
        }
        for (int i = 0; i < count; ++i) {
            const Vector other(normal[0][i], normal[1][i], normal[2][i]);
            // The sign lets faces of opposite winding contribute.
            const Float cosine = dot(other, faces_.normal);
            const Float signed_weight = select(cosine < 0, Float(-weight[i]), Float(weight[i]));
            const Mask smooth = abs(cosine) > crease_cosine;
            for (int k = 0; k < 3; ++k) {
                const Vector& vertex = faces_.vertex[k];
                const Mask contributes = smooth & (vertex.x == point[0][i]) &
                                         (vertex.y == point[1][i]) & (vertex.z == point[2][i]);
                sum_[k] = select(contributes, fma(other, signed_weight, sum_[k]), sum_[k]);
            }
        }
    }

    [[nodiscard]] SUNLIT_INLINE Int get_packed_normal(int k, bool is_complete) const {
        const Vector normal =
            is_complete ? normalize(sum_[k] * (1.0f / faces_.twice_area)) : faces_.normal;
        return pack_normals(normal);
    }

private:
    template <int N>
    SUNLIT_INLINE static LaneMask<N> overlap(const Vectors<N>& lower_a, const Vectors<N>& upper_a,
                                             const Vectors<N>& lower_b, const Vectors<N>& upper_b) {
        return (lower_a.x <= upper_b.x) & (lower_a.y <= upper_b.y) & (lower_a.z <= upper_b.z) &
               (lower_b.x <= upper_a.x) & (lower_b.y <= upper_a.y) & (lower_b.z <= upper_a.z);
    }

    SUNLIT_INLINE static void append(float (&list)[3][4 * width], int offset, const Vector& v,
                                     unsigned lanes) {
        store_compressed(list[0] + offset, v.x, lanes);
        store_compressed(list[1] + offset, v.y, lanes);
        store_compressed(list[2] + offset, v.z, lanes);
    }

    Faces faces_;
    Mask lanes_;
    Float3 lower_;
    Float3 upper_;
    Vector sum_[3]{Float3{}, Float3{}, Float3{}};
};

/// Returns false if that takes more than `max_step_count` nodes and leaves.
SUNLIT_INLINE bool add_adjacent_faces(const bvh::TriangleBvhView& bvh, VertexNormalSums& sums) {
    int step_count = 0;
    bvh::traverse_bvh(
        bvh.nodes,
        [&](const bvh::Node& node) {
            return ++step_count <= max_step_count ? sums.select_children(node) : 0U;
        },
        [&](bvh::NodeRef leaf) {
            for (int start = 0; start < int(leaf.count); start += width) {
                sums.add(Faces(load_triangles(bvh, nullptr, leaf, start)),
                         first_lanes(leaf.count - start));
            }
            return ++step_count <= max_step_count;
        });
    return step_count <= max_step_count;
}

}  // namespace

void smooth_normals(const bvh::TriangleBvhView& bvh, bvh::NodeRef leaf, std::int32_t* rows) {
    const int count = leaf.count;
    for (int start = 0; start < count; start += width) {
        VertexNormalSums sums(load_triangles(bvh, nullptr, leaf, start),
                              first_lanes(count - start));
        const bool is_complete = add_adjacent_faces(bvh, sums);
        for (int k = 0; k < 3; ++k) {
            std::int32_t packed[width];
            sums.get_packed_normal(k, is_complete).store(packed);
            std::copy_n(packed, std::min(width, count - start), rows + k * count + start);
        }
    }
}

}  // namespace sunlit::kernel
