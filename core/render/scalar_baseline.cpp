#include "core/render/scalar_baseline.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/abi/traverse_bvh.hpp"
#include "core/render/prepared_scene.hpp"

namespace sunlit::bench {
namespace {

/// How far a shadow ray starts above its surface, in the working space.
constexpr double shadow_offset = 1e-3;

struct ScalarRay {
    Vec3 origin;
    Vec3 direction;
    /// Set for a shadow ray.
    bool is_any_hit = false;
    /// Of the nearest hit so far.
    double distance = Bounds::infinity;
    Vec3 normal;

    [[nodiscard]] bool has_hit() const { return distance < Bounds::infinity; }
    [[nodiscard]] bool is_done() const { return is_any_hit && has_hit(); }
};

/// Moeller and Trumbore, 1997.
void intersect_leaf(const bvh::TriangleBvhView& bvh, bvh::NodeRef leaf, ScalarRay& ray) {
    for (int index = 0; index < int(leaf.count); ++index) {
        const auto [a, b, c] = bvh.get_vertices(leaf, index);
        const Vec3 p = cross(ray.direction, c - a);
        const double scale = 1 / dot(b - a, p);
        const double u = dot(ray.origin - a, p) * scale;
        if (!(u >= 0 && u <= 1)) {
            continue;
        }
        const Vec3 q = cross(ray.origin - a, b - a);
        const double v = dot(ray.direction, q) * scale;
        const double distance = dot(c - a, q) * scale;
        if (v >= 0 && u + v <= 1 && distance > 0 && distance < ray.distance) {
            ray.distance = distance;
            ray.normal = cross(b - a, c - a);
        }
    }
}

/// For a brute-force search, every child is at distance 0: the BVH only lists the triangles.
template <class Visit>
void traverse_ray(const bvh::Node* nodes, Search search, const ScalarRay& ray, const Visit& visit) {
    const Vec3 inverse{1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
    const auto intersect_boxes = [&](const bvh::Node& node) {
        bvh::ChildDistances<double> children;
        for (int slot = 0; slot < bvh::node_width; ++slot) {
            double& enter = children.distances[slot];
            double exit = ray.distance;
            for (int axis = 0; search == Search::bvh && axis < 3; ++axis) {
                const double lower = (node.lower[axis][slot] - ray.origin[axis]) * inverse[axis];
                const double upper = (node.upper[axis][slot] - ray.origin[axis]) * inverse[axis];
                enter = std::max(enter, std::min(lower, upper));
                exit = std::min(exit, std::max(lower, upper));
            }
            children.mask |= unsigned{node.has_child(slot) && enter <= exit} << slot;
        }
        return children;
    };
    const auto visit_leaf = [&](bvh::NodeRef leaf) {
        visit(leaf);
        return !ray.is_done();
    };
    if (nodes != nullptr && !ray.is_done()) {
        bvh::traverse_bvh(nodes, intersect_boxes, visit_leaf, ray.distance);
    }
}

void intersect_bvh(const bvh::TriangleBvhView& bvh, Search search, ScalarRay& ray) {
    traverse_ray(bvh.nodes, search, ray,
                 [&](bvh::NodeRef leaf) { intersect_leaf(bvh, leaf, ray); });
}

void trace_ray(const kernel::MeshView& mesh, Search search, ScalarRay& ray) {
    intersect_bvh(mesh.flattened, search, ray);
    traverse_ray(mesh.instance_nodes, search, ray, [&](bvh::NodeRef leaf) {
        const kernel::InstanceView& instance = mesh.instances[leaf.first];
        ScalarRay local{instance.transform_to_object(ray.origin - instance.get_translation()),
                        instance.transform_to_object(ray.direction), ray.is_any_hit, ray.distance};
        intersect_bvh(instance.bvh, search, local);
        if (local.distance < ray.distance) {
            const auto& [x, y, z] = instance.to_object;
            ray.distance = local.distance;
            ray.normal = Transform{to_vec3(x), to_vec3(y), to_vec3(z)}.vector(local.normal);
        }
    });
}

ScalarRay make_camera_ray(const View& view, const WorkingSpace& space, const RenderOptions& options,
                          std::size_t pixel_index) {
    const std::size_t row = pixel_index / options.width;
    const double x = static_cast<double>(pixel_index % options.width) + 0.5 - options.width / 2.0;
    const double y = static_cast<double>(row) + 0.5 - options.height / 2.0;
    const Vec3 offset = (view.right * x - view.up * y) * view.pixel_size;
    return view.orthographic ? ScalarRay{space.to_working(view.position + offset), view.forward}
                             : ScalarRay{space.to_working(view.position), view.forward + offset};
}

/// A Fibonacci lattice, or else every pixel in order.
std::size_t get_pixel_index(std::size_t sample, std::size_t sample_count,
                            const RenderOptions& options) {
    const std::size_t width = options.width;
    if (sample_count == width * options.height) {
        return sample;
    }
    const double x = std::fmod(static_cast<double>(sample) * std::numbers::phi, 1);
    const std::size_t row = (2 * sample + 1) * options.height / (2 * sample_count);
    return row * width + static_cast<std::size_t>(x * options.width);
}

}  // namespace

std::size_t ScalarPicture::differences_from(const Image& image) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < pixel_indices.size(); ++i) {
        count += std::abs(gray_levels[i] - image.pixels[3 * pixel_indices[i]]) > 1 ? 1 : 0;
    }
    return count;
}

ScalarPicture render_scalar(const PreparedScene& scene, const RenderOptions& options, Search search,
                            std::size_t pixel_count) {
    const auto& data = PreparedScene::Data::get(scene);
    const kernel::MeshView mesh = data.get_mesh_view(MeshDetail::geometry);
    const View view = view_of(scene, options);
    ScalarPicture image{std::vector<std::size_t>(pixel_count),
                        std::vector<std::uint8_t>(pixel_count)};
    for (std::size_t i = 0; i < pixel_count; ++i) {
        image.pixel_indices[i] = get_pixel_index(i, pixel_count, options);
        ScalarRay ray = make_camera_ray(view, data.space, options, image.pixel_indices[i]);
        trace_ray(mesh, search, ray);
        if (!ray.has_hit()) {
            continue;
        }
        const Vec3 normal =
            normalize(dot(ray.normal, ray.direction) < 0 ? ray.normal : -ray.normal);
        const double light = dot(normal, view.sun_direction);
        if (light <= 0) {
            continue;
        }
        ScalarRay to_sun{
            .origin = ray.origin + ray.direction * ray.distance + normal * shadow_offset,
            .direction = view.sun_direction,
            .is_any_hit = true};
        trace_ray(mesh, search, to_sun);
        ++image.shadow_rays;
        image.gray_levels[i] =
            to_sun.has_hit() ? 0 : static_cast<std::uint8_t>(std::lround(255 * light));
    }
    return image;
}

}  // namespace sunlit::bench
