#include "core/accel/point_cloud/point_search.hpp"

namespace sunlit {
namespace {

using Matrix = std::array<Vec3, 3>;

/// The dominant eigenvector of a positive semidefinite matrix, by power iteration; zero if the
/// matrix is.
Vec3 find_dominant_axis(const Matrix& rows) {
    const int first = rows[0].x >= rows[1].y ? 0 : 1;
    Vec3 axis = rows[rows[2].z > rows[first][first] ? 2 : first];
    for (int i = 0; i < 3; ++i) {
        axis = {dot(rows[0], axis), dot(rows[1], axis), dot(rows[2], axis)};
    }
    const double size = length(axis);
    return size > 0 ? axis * (1 / size) : Vec3{};
}

}  // namespace

std::vector<bvh::NodeRef> sample_leaves(const PointBvh& bvh, std::size_t max_count) {
    const std::size_t count =
        std::min<std::size_t>(max_count, parallel::chunk_count(bvh.get_count(), 4));
    std::vector<bvh::NodeRef> leaves;
    for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t point = (2 * i + 1) * bvh.get_count() / (2 * count);
        float max_distance_squared = std::numeric_limits<float>::min();
        visit_nearby_leaves(bvh, bvh.get_center(point), max_distance_squared,
                            [&](bvh::NodeRef leaf) {
                                if (point - leaf.first < leaf.count) {
                                    leaves.push_back(leaf);
                                    max_distance_squared = 0;
                                }
                            });
    }
    return leaves;
}

PointDistribution analyze_points(const std::array<const float*, 3>& planes, int count,
                                 const Float3& center, float radius) {
    using simd::Quad;
    const float inverse_radius_squared = 1 / (radius * radius);
    std::array<Quad, 10> sums{};
    for (int first = 0; first < count; first += 4) {
        const simd::IntQuad is_valid = simd::IntQuad{0, 1, 2, 3} + first < count;
        const auto load = [&](int axis) {
            return is_valid ? simd::load_quad(planes[axis] + first) - center[axis] : Quad{};
        };
        const Quad x = load(0);
        const Quad y = load(1);
        const Quad z = load(2);
        const Quad falloff =
            simd::max(Quad{}, 1 - (x * x + y * y + z * z) * inverse_radius_squared);
        const Quad w = is_valid ? falloff * falloff : Quad{};
        const std::array terms{w,         w * x,     w * y,     w * z,     w * x * x,
                               w * y * y, w * z * z, w * x * y, w * x * z, w * y * z};
        for (std::size_t i = 0; i < sums.size(); ++i) {
            sums[i] += terms[i];
        }
    }
    const auto get_sum = [&](int i) {
        return double(sums[i][0] + sums[i][1] + sums[i][2] + sums[i][3]);
    };
    const double inverse_weight = 1 / std::max(get_sum(0), 1e-30);
    const Vec3 mean = Vec3{get_sum(1), get_sum(2), get_sum(3)} * inverse_weight;
    Matrix covariance{Vec3{get_sum(4), get_sum(7), get_sum(8)} * inverse_weight - mean * mean.x,
                      Vec3{get_sum(7), get_sum(5), get_sum(9)} * inverse_weight - mean * mean.y,
                      Vec3{get_sum(8), get_sum(9), get_sum(6)} * inverse_weight - mean * mean.z};
    PointDistribution result{.total_weight = get_sum(0), .mean = to_vec3(center) + mean};
    const double trace = covariance[0].x + covariance[1].y + covariance[2].z;
    if (!(trace > 0)) {
        return result;
    }
    auto& [a, b, c] = covariance;
    for (Vec3& row : covariance) {
        row = row * (1 / trace);
    }
    // The adjugate has the same eigenvectors, with the order of the eigenvalues reversed.
    const Matrix adjugate{cross(b, c), cross(c, a), cross(a, b)};
    result.tangent = find_dominant_axis(covariance);
    result.normal = find_dominant_axis(adjugate);
    const auto get_variance = [&](Vec3 axis) {
        return std::max(dot(axis, {dot(a, axis), dot(b, axis), dot(c, axis)}), 0.0);
    };
    const double largest = get_variance(result.tangent);
    const double smallest = std::min(get_variance(result.normal), (1 - largest) / 2);
    result.variances = {largest * trace, std::max(1 - largest - smallest, 0.0) * trace,
                        std::max(smallest, 0.0) * trace};
    return result;
}

}  // namespace sunlit
