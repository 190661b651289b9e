#include "core/render/welded_normals.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "core/abi/packed_normal.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// Where more faces than this meet, each is compared with their mean instead of with every other.
constexpr std::size_t max_pairwise_valence = 64;
/// Vertices are partitioned by a hash of their position, so that the sorts run in parallel.
constexpr int partition_bits = 6;

struct FaceVertex {
    Float3 position;
    /// Three times the primitive index, plus the vertex.
    std::uint32_t index;
    Float3 normal;
    float weight;
};

using Partitions = std::array<std::vector<FaceVertex>, 1 << partition_bits>;

void add_face(const std::array<Vec3, 3>& vertices, std::uint32_t primitive,
              Partitions& partitions) {
    const Vec3 normal = cross(vertices[1] - vertices[0], vertices[2] - vertices[0]);
    const double twice_area = length(normal);
    for (std::uint32_t k = 0; twice_area > 0 && k < 3; ++k) {
        const double along =
            dot(vertices[(k + 1) % 3] - vertices[k], vertices[(k + 2) % 3] - vertices[k]);
        // Adding 0 turns -0 into +0, so that equal positions have equal hashes.
        const auto hash = std::bit_cast<std::uint64_t>(dot(vertices[k], {1.1, 1.3, 1.7}) + 0.0) *
                          0x9e3779b97f4a7c15;
        partitions[hash >> (64 - partition_bits)].push_back(
            {to_float3(vertices[k]), 3 * primitive + k, to_float3(normal / twice_area),
             float(kernel::compute_smoothing_weight(twice_area, along))});
    }
}

/// The weighted sum of the normals of `faces` within the crease angle of `normal`, on its side.
Vec3 sum_normals(std::span<const FaceVertex> faces, Vec3 normal) {
    Vec3 sum;
    for (const FaceVertex& face : faces) {
        const double cosine = dot(to_vec3(face.normal), normal);
        if (std::abs(cosine) > kernel::crease_cosine) {
            sum = sum + to_vec3(face.normal) * std::copysign(face.weight, cosine);
        }
    }
    return sum;
}

}  // namespace

std::vector<std::array<Float3, 3>> compute_welded_normals(const bvh::TriangleBvh& bvh) {
    const bvh::TriangleBvhView view = bvh.get_view();
    std::vector<std::array<Float3, 3>> normals(std::ranges::max(bvh.primitive_indices) + 1);
    std::vector<bool> is_added(normals.size());
    Partitions partitions;
    for (const bvh::Node& node : bvh.nodes) {
        for (int slot = 0; slot < bvh::node_width; ++slot) {
            for (std::uint32_t i = 0; i < node.count[slot]; ++i) {
                if (const std::uint32_t primitive =
                        view.get_primitive_index(node.get_child(slot), i);
                    !is_added[primitive]) {
                    is_added[primitive] = true;
                    add_face(view.get_vertices(node.get_child(slot), i), primitive, partitions);
                }
            }
        }
    }
    parallel::for_each(partitions.size(), [&](std::size_t partition) {
        std::vector<FaceVertex>& all = partitions[partition];
        std::ranges::sort(all, {},
                          [](const FaceVertex& v) { return std::tie(v.position, v.index); });
        for (const std::span<const FaceVertex> faces :
             all | std::views::chunk_by([](const FaceVertex& a, const FaceVertex& b) {
                 return a.position == b.position;
             })) {
            const bool is_pairwise = faces.size() <= max_pairwise_valence;
            const Vec3 mean =
                is_pairwise ? Vec3{} : normalize(sum_normals(faces, to_vec3(faces[0].normal)));
            for (const FaceVertex& face : faces) {
                const Vec3 flat = to_vec3(face.normal);
                const Vec3 smooth = normalize(is_pairwise ? sum_normals(faces, flat) : mean);
                normals[face.index / 3][face.index % 3] =
                    to_float3(std::abs(dot(smooth, flat)) > kernel::crease_cosine ? smooth : flat);
            }
        }
    });
    return normals;
}

}  // namespace sunlit
