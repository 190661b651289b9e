#include "core/scene/primitive_sampler.hpp"

#include <algorithm>
#include <numbers>

#include "core/scene/summary.hpp"

namespace sunlit {

PrimitiveSampler::PrimitiveSampler(const Scene& scene, const Transform& transform)
    : scene_(scene), transform_(transform) {
    for (const Object& object : scene.objects) {
        const Mesh* const mesh = get_mesh(object);
        first_indices_.push_back(first_indices_.back() +
                                 (mesh != nullptr ? count_primitives(*mesh) : 0));
    }
}

std::vector<PrimitiveSample> PrimitiveSampler::sample(std::size_t begin, std::size_t end,
                                                      std::size_t max_count) const {
    const std::size_t count = std::min(end - begin, max_count);
    const double stride = static_cast<double>(end - begin) / count;
    std::vector<PrimitiveSample> samples;
    samples.reserve(count);
    std::size_t object_index =
        std::ranges::upper_bound(first_indices_, begin) - first_indices_.begin() - 1;
    for (std::size_t stratum = 0; stratum < count; ++stratum) {
        // The offset varies, so that a period in the mesh cannot line up with the stride.
        const double phase = stratum * std::numbers::phi;
        const std::size_t index = std::min(
            end - 1, begin + static_cast<std::size_t>(stratum * stride +
                                                      (phase - std::floor(phase)) * (stride - 1)));
        while (first_indices_[object_index + 1] <= index) {
            ++object_index;
        }
        const Object& object = scene_.objects[object_index];
        const Mesh& mesh = *get_mesh(object);
        const std::size_t primitive = index - first_indices_[object_index];
        const auto get_vertex = [&](std::size_t vertex) {
            return transform_.point(
                object.transform.point(to_vec3(mesh.positions[vertex]) + mesh.origin));
        };
        PrimitiveSample result;
        if (mesh.triangles.empty()) {
            const Vec3 point = get_vertex(primitive);
            if (is_finite(point)) {
                samples.push_back({{point, point}});
            }
            continue;
        }
        std::array<Vec3, 3> vertices;
        for (int vertex = 0; vertex < 3; ++vertex) {
            vertices[vertex] = get_vertex(mesh.triangles[primitive][vertex]);
            result.bounds.grow(vertices[vertex]);
        }
        result.area_vector = cross(vertices[1] - vertices[0], vertices[2] - vertices[0]) / 2;
        if (is_finite(result.area_vector) && !result.is_point()) {
            samples.push_back(result);
        }
    }
    return samples;
}

Bounds compute_trimmed_bounds(const std::vector<PrimitiveSample>& samples, double fraction) {
    Bounds bounds;
    std::vector<double> values(samples.size());
    for (int axis = 0; axis < 3 && !samples.empty(); ++axis) {
        std::ranges::transform(samples, values.begin(), [axis](const PrimitiveSample& sample) {
            return sample.bounds.centre()[axis];
        });
        const auto offset = static_cast<std::ptrdiff_t>(fraction * (values.size() - 1));
        std::ranges::nth_element(values, values.begin() + offset);
        bounds.lower[axis] = values[offset];
        std::ranges::nth_element(values, values.end() - 1 - offset);
        bounds.upper[axis] = *(values.end() - 1 - offset);
    }
    return bounds;
}

}  // namespace sunlit
