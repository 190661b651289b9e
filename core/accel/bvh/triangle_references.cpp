#include "core/accel/bvh/triangle_references.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/accel/bvh/build.hpp"
#include "parallel/pool.hpp"

namespace sunlit::bvh {
namespace {

// A triangle's wasted area is the part of its box's area that splitting could remove, over the area
// of the mesh's box. Its sum is about how many boxes a random ray enters in vain. These constants
// are tuned on the `pipes` and `gears` meshes.
constexpr double min_total_wasted_area = 64;
/// Split into n pieces, a triangle wastes 1/n of the area and costs n references.
constexpr double wasted_area_per_reference = 2e-4;
/// Pieces shorter than this many widths do not make a leaf's box smaller.
constexpr double min_piece_aspect = 6;
/// Bounds the time and memory that splitting adds.
constexpr double max_added_reference_count = 1'500'000;

/// Among 2 * sqrt(n) samples of n triangles that each occur k times, 2 * (k - 1) pairs are equal.
constexpr int min_sampled_duplicate_count = 8;

constexpr std::size_t triangle_chunk_size = 4096;

/// A triangle in working space, rounded exactly as the kernels round it.
struct WorkingTriangle {
    std::array<Vec3, 3> vertices;

    WorkingTriangle(const TransformedMeshView& mesh, std::size_t index) {
        for (int k = 0; k < 3; ++k) {
            const Float3& position = mesh.positions[mesh.triangles[index][k]];
            for (int axis = 0; axis < 3; ++axis) {
                vertices[k][axis] =
                    (position[axis] - mesh.shift[axis] - mesh.remainder[axis]) * mesh.scale;
            }
        }
    }

    [[nodiscard]] Vec3 get_normal() const {
        return cross(vertices[1] - vertices[0], vertices[2] - vertices[0]);
    }

    [[nodiscard]] bool is_degenerate() const {
        const auto& [a, b, c] = vertices;
        return !(dot(a, a) + dot(b, b) + dot(c, c) < double{empty_bound} * empty_bound) ||
               get_normal() == Vec3{};
    }

    [[nodiscard]] std::uint64_t compute_hash() const {
        std::uint64_t hash = 0;
        for (const Vec3& vertex : vertices) {
            for (int axis = 0; axis < 3; ++axis) {
                hash = (std::rotl(hash, 23) ^ std::bit_cast<std::uint32_t>(float(vertex[axis]))) *
                       0x9e3779b97f4a7c15;
            }
        }
        return hash;
    }

    /// Rotates the vertices so that the first edge is the longest.
    void rotate_to_longest_edge() {
        const auto get_length = [&](int k) { return length(vertices[(k + 1) % 3] - vertices[k]); };
        std::ranges::rotate(vertices,
                            vertices.begin() + std::ranges::max({0, 1, 2}, {}, get_length));
    }

    /// Absolute, not yet divided by the mesh's area.
    [[nodiscard]] double compute_wasted_area() const {
        Bounds bounds;
        for (const Vec3& vertex : vertices) {
            bounds.grow(vertex);
        }
        const Vec3 size = bounds.size();
        const Vec3 normal = get_normal();
        return std::max(0.0, size.x * size.y + size.y * size.z + size.z * size.x -
                                 std::abs(normal.x) - std::abs(normal.y) - std::abs(normal.z));
    }

    /// Needs `rotate_to_longest_edge`.
    [[nodiscard]] double compute_piece_count(double reference_area) const {
        const Vec3 edge = vertices[1] - vertices[0];
        const double aspect = dot(edge, edge) / length(get_normal());
        return std::max(1.0, std::min(std::sqrt(compute_wasted_area() / reference_area),
                                      aspect / min_piece_aspect));
    }

    /// The box of the part between two planes across the longest edge, at fractions `from` and
    /// `to`.
    [[nodiscard]] Aabb bound_piece(double from, double to) const {
        const auto& [a, b, c] = vertices;
        const double apex = dot(c - a, b - a) / dot(b - a, b - a);
        Bounds bounds;
        for (const double t : {from, to}) {
            bounds.grow(a + (b - a) * t);
            bounds.grow(t < apex   ? a + (c - a) * (t / apex)
                        : t > apex ? b + (c - b) * ((1 - t) / (1 - apex))
                                   : c);
        }
        if (from <= apex && apex <= to) {
            bounds.grow(c);
        }
        // The triangle test's rounding error scales with the vertices, not with the piece.
        const double padding = 0x1p-20 * (length(a) + length(b));
        const Vec3 margin{padding, padding, padding};
        return make_aabb({bounds.lower - margin, bounds.upper + margin});
    }
};

struct OverlapEstimate {
    double wasted_area = 0;

    int duplicate_count = 0;
};

/// Estimates totals from a stratified sample.
OverlapEstimate estimate_overlap(const TransformedMeshView& mesh, double mesh_area) {
    const auto stride = std::size_t(std::sqrt(mesh.triangle_count) / 2) + 1;
    OverlapEstimate estimate;
    std::vector<std::uint64_t> hashes;
    std::uint64_t random = 1;
    for (std::size_t first = 0; first + stride <= mesh.triangle_count; first += stride) {
        random = random * 6364136223846793005 + 1442695040888963407;
        WorkingTriangle triangle(mesh, first + (random >> 33) % stride);
        if (triangle.is_degenerate()) {
            continue;
        }
        hashes.push_back(triangle.compute_hash());
        if (const double wasted_area = triangle.compute_wasted_area() / mesh_area;
            wasted_area > wasted_area_per_reference) {
            triangle.rotate_to_longest_edge();
            const double piece_count =
                triangle.compute_piece_count(wasted_area_per_reference * mesh_area);
            estimate.wasted_area += stride * wasted_area * (1 - 1 / piece_count);
        }
    }
    std::ranges::sort(hashes);
    estimate.duplicate_count = std::ranges::unique(hashes).size();
    return estimate;
}

/// For each triangle, 1 if no later one has the same vertices, else 0.
Buffer<std::uint32_t> mark_last_copies(const TransformedMeshView& mesh) {
    // An open-addressing hash set of triangle indices plus 1.
    const int table_bits = std::bit_width(mesh.triangle_count + mesh.triangle_count / 2);
    std::vector<std::atomic<std::uint32_t>> table(std::size_t{1} << table_bits);
    parallel::for_chunks(
        mesh.triangle_count, triangle_chunk_size, [&](std::size_t begin, std::size_t end) {
            // Descending, so that most copies find a later one and write nothing.
            for (std::uint32_t key = mesh.triangle_count - begin; key > mesh.triangle_count - end;
                 --key) {
                const WorkingTriangle triangle(mesh, key - 1);
                std::size_t slot = triangle.compute_hash() >> (64 - table_bits);
                for (bool is_done = triangle.is_degenerate(); !is_done;) {
                    std::uint32_t current = table[slot];
                    if (current != 0 &&
                        WorkingTriangle(mesh, current - 1).vertices != triangle.vertices) {
                        slot = (slot + 1) % table.size();
                    } else {
                        is_done = current > key || table[slot].compare_exchange_weak(current, key);
                    }
                }
            }
        });
    Buffer<std::uint32_t> marks(mesh.triangle_count, 0);
    for (const std::uint32_t key : table) {
        if (key != 0) {
            marks[key - 1] = 1;
        }
    }
    return marks;
}

}  // namespace

std::optional<TriangleReferences> make_triangle_references(const TransformedMeshView& mesh,
                                                           const Aabb& extent,
                                                           bool drops_duplicates) {
    const double mesh_area = extent.get_half_area();
    const OverlapEstimate estimate = estimate_overlap(mesh, mesh_area);
    const bool deduplicates =
        drops_duplicates && estimate.duplicate_count >= min_sampled_duplicate_count;
    const bool splits = estimate.wasted_area > min_total_wasted_area &&
                        mesh.triangle_count < max_added_reference_count;
    if (!deduplicates && !splits) {
        return std::nullopt;
    }

    Buffer<std::uint32_t> piece_counts =
        deduplicates ? mark_last_copies(mesh) : Buffer<std::uint32_t>(mesh.triangle_count, 1);
    std::atomic<std::size_t> triangle_count = 0;
    parallel::for_chunks(
        mesh.triangle_count, triangle_chunk_size, [&](std::size_t begin, std::size_t end) {
            std::size_t valid_count = 0;
            for (std::size_t i = begin; i < end; ++i) {
                WorkingTriangle triangle(mesh, i);
                const bool is_valid = !triangle.is_degenerate();
                valid_count += is_valid ? 1 : 0;
                piece_counts[i] = is_valid ? piece_counts[i] : 0;
                if (splits && piece_counts[i] != 0) {
                    triangle.rotate_to_longest_edge();
                    piece_counts[i] = std::lround(
                        triangle.compute_piece_count(wasted_area_per_reference * mesh_area));
                }
            }
            triangle_count += valid_count;
        });

    const double added_count =
        std::transform_reduce(piece_counts.begin(), piece_counts.end(), 0.0, std::plus(),
                              [](std::uint32_t count) { return std::max(count, 1U) - 1; });
    const double kept_fraction =
        std::min(1.0, max_added_reference_count / std::max(added_count, 1.0));
    std::vector<std::size_t> chunk_offsets;
    std::size_t total = 0;
    for (std::size_t i = 0; i < piece_counts.size(); ++i) {
        if (i % triangle_chunk_size == 0) {
            chunk_offsets.push_back(total);
        }
        if (piece_counts[i] > 1) {
            piece_counts[i] = 1 + std::uint32_t((piece_counts[i] - 1) * kept_fraction);
        }
        total += piece_counts[i];
    }

    TriangleReferences references{Buffer<std::uint32_t>(total), Buffer<Aabb>(total), triangle_count,
                                  added_count != 0};
    parallel::for_chunks(
        mesh.triangle_count, triangle_chunk_size, [&](std::size_t begin, std::size_t end) {
            std::size_t offset = chunk_offsets[begin / triangle_chunk_size];
            for (std::size_t i = begin; i < end; ++i) {
                if (piece_counts[i] == 0) {
                    continue;
                }
                WorkingTriangle triangle(mesh, i);
                triangle.rotate_to_longest_edge();
                for (std::uint32_t piece = 0; piece < piece_counts[i]; ++piece, ++offset) {
                    references.triangles[offset] = i;
                    references.boxes[offset] = triangle.bound_piece(
                        double(piece) / piece_counts[i], (piece + 1.0) / piece_counts[i]);
                }
            }
        });
    return references;
}

}  // namespace sunlit::bvh
