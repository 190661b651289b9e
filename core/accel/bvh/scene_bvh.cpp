#include "core/accel/bvh/scene_bvh.hpp"

#include <algorithm>

#include "core/abi/traverse_bvh.hpp"
#include "core/accel/bvh/box_bvh.hpp"
#include "parallel/pool.hpp"

namespace sunlit::bvh {
namespace {

using kernel::InstanceRange;
using kernel::InstanceView;
using simd::Quad;

static_assert(kernel::max_instance_count <= max_box_count);

/// In working space, a little above the padding of an instance's box.
constexpr double bounds_tolerance = 0x1p-8;

/// Up to this total, BLASes get the SAH: all instances repay it, within one frame.
constexpr std::size_t max_sah_blas_triangle_count = 150'000;

/// Copies the instances into one mesh whose origin is `origin`.
Mesh merge_instances(std::span<const MeshInstance> instances, std::span<const InstanceRange> ranges,
                     Vec3 origin) {
    std::vector<std::size_t> first_vertices{0};
    for (const InstanceRange& range : ranges) {
        first_vertices.push_back(first_vertices.back() +
                                 instances[range.instance].mesh->positions.size());
    }
    Mesh merged{.origin = origin};
    merged.positions.resize(first_vertices.back());
    merged.triangles.resize(ranges.back().first_primitive +
                            instances[ranges.back().instance].mesh->triangles.size());
    parallel::for_each(ranges.size(), [&](std::size_t index) {
        const Transform& transform = instances[ranges[index].instance].transform;
        const Mesh& mesh = *instances[ranges[index].instance].mesh;
        const std::uint32_t base = first_vertices[index];
        const Vec3 shift = transform.point(mesh.origin) - origin;
        parallel::for_chunks(
            mesh.positions.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
                for (std::size_t i = begin; i < end; ++i) {
                    merged.positions[base + i] =
                        to_float3(transform.vector(to_vec3(mesh.positions[i])) + shift);
                }
            });
        Triangle* const triangles = &merged.triangles[ranges[index].first_primitive];
        parallel::for_chunks(mesh.triangles.size(), 1 << 16,
                             [&](std::size_t begin, std::size_t end) {
                                 for (std::size_t i = begin; i < end; ++i) {
                                     const auto [a, b, c] = mesh.triangles[i];
                                     triangles[i] = {a + base, b + base, c + base};
                                 }
                             });
    });
    return merged;
}

InstanceView make_instance_view(const TriangleBvh& blas, const Transform& to_world) {
    InstanceView view{blas.get_view()};
    const std::array<Vec3, 3> inverse = compute_inverse_rows(to_world);
    const double rounding = 0x1p-21 * compute_condition_number(to_world);
    const auto get_extent = [&](int axis) {
        return std::max(-blas.bounds.lower[axis], blas.bounds.upper[axis]);
    };
    for (int axis = 0; axis < 3; ++axis) {
        float* const row = view.to_world[axis];
        row[0] = to_world.x[axis];
        row[1] = to_world.y[axis];
        row[2] = to_world.z[axis];
        row[3] = to_world.translation[axis];
        view.translation_error[axis] = to_world.translation[axis] - row[3];
        view.magnitude = std::max<float>(
            view.magnitude, std::abs(row[0]) * get_extent(0) + std::abs(row[1]) * get_extent(1) +
                                std::abs(row[2]) * get_extent(2) + std::abs(row[3]));
        view.to_object[axis] = to_float3(inverse[axis]);
        view.padding_scale[axis] =
            rounding *
            (std::abs(inverse[axis].x) + std::abs(inverse[axis].y) + std::abs(inverse[axis].z));
    }
    return view;
}

/// Transforming the root's children gives a tighter box than transforming their union.
Aabb compute_world_box(const InstanceView& instance) {
    const auto get_column = [&](int i) {
        return Quad{instance.to_world[0][i], instance.to_world[1][i], instance.to_world[2][i]};
    };
    const Node& root = instance.bvh.nodes[0];
    Aabb total;
    for (int slot = 0; slot < node_width; ++slot) {
        Aabb box{Quad{}, Quad{}};
        for (int axis = 0; axis < 3; ++axis) {
            const Quad lower = get_column(axis) * root.lower[axis][slot];
            const Quad upper = get_column(axis) * root.upper[axis][slot];
            box = {box.lower + simd::min(lower, upper), box.upper + simd::max(lower, upper)};
        }
        total.grow(root.has_child(slot) ? box : Aabb{});
    }
    const float padding = instance.magnitude * 0x1p-20f;
    return {total.lower + get_column(3) - padding, total.upper + get_column(3) + padding};
}

/// Branch and bound on `dot(direction, point) + offset`. Distances are its negative, so that the
/// traversal visits the most promising child first.
class SupportSearch {
public:
    explicit SupportSearch(double tolerance) : tolerance_(tolerance) {}

    [[nodiscard]] double get_support() const { return support_; }

    void add_triangles(const TriangleBvhView& bvh, Vec3 direction, double offset) {
        traverse(bvh.nodes, direction, offset, [&](NodeRef leaf) {
            for (int i = 0; i < int(leaf.count); ++i) {
                const auto [a, b, c] = bvh.get_vertices(leaf, i);
                if (a != b) {
                    support_ =
                        std::max(support_, offset + std::max({dot(direction, a), dot(direction, b),
                                                              dot(direction, c)}));
                }
            }
            max_distance_ = -(support_ + tolerance_);
        });
    }

    void add_instances(const SceneBvh& scene, Vec3 direction) {
        traverse(scene.top_level.nodes.data(), direction, 0, [&](NodeRef leaf) {
            const InstanceView& instance = scene.instances[leaf.first];
            add_triangles(instance.bvh, instance.pull_back(direction),
                          dot(direction, instance.get_translation()));
        });
    }

private:
    template <class Visit>
    void traverse(const Node* nodes, Vec3 direction, double offset, const Visit& visit) {
        const auto bound_children = [&](const Node& node) {
            ChildDistances<double> children;
            for (int slot = 0; slot < node_width; ++slot) {
                double limit = offset;
                for (int axis = 0; axis < 3; ++axis) {
                    limit += direction[axis] *
                             (direction[axis] > 0 ? node.upper : node.lower)[axis][slot];
                }
                children.distances[slot] = -limit;
                children.mask |= unsigned{node.has_child(slot) && -limit < max_distance_} << slot;
            }
            return children;
        };
        const auto visit_leaf = [&](NodeRef leaf) {
            visit(leaf);
            return true;
        };
        if (nodes != nullptr) {
            traverse_bvh(nodes, bound_children, visit_leaf, max_distance_);
        }
    }

    double tolerance_;
    double support_ = -Bounds::infinity;
    double max_distance_ = Bounds::infinity;
};

class SceneBuilder {
public:
    SceneBuilder(std::span<const MeshInstance> instances, const InstancingPlan& plan,
                 const WorkingSpace& space, const BuildOptions& options, bool releases_meshes)
        : instances_(instances),
          plan_(plan),
          space_(space),
          options_(options),
          releases_meshes_(releases_meshes) {}

    SceneBvh build() {
        scene_.geometries.resize(1);
        build_flattened(scene_.geometries[0]);
        build_instances();
        scene_.triangle_count += scene_.geometries[0].bvh.triangle_count;
        scene_.bounds.grow(scene_.geometries[0].bvh.bounds);
        return std::move(scene_);
    }

private:
    [[nodiscard]] bool releases_triangles(const MeshUsage& usage) const {
        const Mesh& mesh = *usage.mesh;
        return releases_meshes_ && usage.is_exclusive && mesh.colors.empty() && mesh.uvs.empty() &&
               (mesh.normals.empty() || !mesh.normal_indices.empty());
    }

    void release_mesh(const MeshUsage& usage) const {
        if (releases_meshes_ && usage.is_exclusive) {
            release_pages(std::as_bytes(std::span(usage.mesh->positions)));
        }
        if (releases_triangles(usage)) {
            release_pages(std::as_bytes(std::span(usage.mesh->triangles)));
        }
    }

    void build_flattened(SceneBvh::Geometry& flattened) const {
        auto& [bvh, ranges] = flattened;
        // The meshes that no BLAS needs afterwards.
        std::vector<const MeshUsage*> consumed;
        for (const MeshUsage& usage : plan_.meshes) {
            for (const std::uint32_t index : usage.flattened) {
                ranges.push_back({0, index});
            }
            if (!usage.flattened.empty() && usage.instanced.empty()) {
                consumed.push_back(&usage);
            }
        }
        std::ranges::sort(ranges, {}, &InstanceRange::instance);
        for (std::size_t i = 1; i < ranges.size(); ++i) {
            ranges[i].first_primitive = ranges[i - 1].first_primitive +
                                        instances_[ranges[i - 1].instance].mesh->triangles.size();
        }
        if (ranges.size() == 1 && !consumed.empty() &&
            instances_[ranges[0].instance].transform == Transform{}) {
            const MeshUsage& usage = *consumed[0];
            bvh = build_triangle_bvh(*usage.mesh, usage.bounds, space_, options_,
                                     {releases_triangles(usage), !usage.has_cutouts});
            release_mesh(usage);
        } else if (!ranges.empty()) {
            const Mesh merged = merge_instances(instances_, ranges, space_.origin);
            for (const MeshUsage* usage : consumed) {
                release_mesh(*usage);
            }
            bvh = build_triangle_bvh(
                merged, plan_.bounds, space_, options_,
                {true, std::ranges::none_of(plan_.meshes, &MeshUsage::has_cutouts)});
        }
    }

    void build_instances() {
        std::vector<const MeshUsage*> shared;
        for (const MeshUsage& usage : plan_.meshes) {
            if (!usage.instanced.empty()) {
                shared.push_back(&usage);
            }
        }
        scene_.geometries.resize(1 + shared.size());
        std::size_t triangle_count = 0;
        for (const MeshUsage* usage : shared) {
            triangle_count += usage->mesh->triangles.size();
        }
        const BuildOptions options{
            options_.kernel, options_.is_thorough || triangle_count <= max_sah_blas_triangle_count};
        parallel::for_each(shared.size(), [&](std::size_t index) {
            const MeshUsage& usage = *shared[index];
            scene_.geometries[1 + index] = {
                build_triangle_bvh(*usage.mesh, usage.bounds, make_working_space(usage.bounds),
                                   options, {releases_triangles(usage), !usage.has_cutouts}),
                {{0, usage.instanced[0]}}};
            release_mesh(usage);
        });
        std::vector<Aabb> boxes;
        for (std::size_t index = 0; index < shared.size(); ++index) {
            add_instances(*shared[index], 1 + index, boxes);
        }
        if (boxes.empty()) {
            return;
        }
        scene_.top_level = build_box_bvh(boxes, options_.kernel);
        for (int axis = 0; axis < 3; ++axis) {
            Vec3 direction;
            direction[axis] = 1;
            scene_.bounds.lower[axis] = -scene_.compute_support(-direction, bounds_tolerance);
            scene_.bounds.upper[axis] = scene_.compute_support(direction, bounds_tolerance);
        }
    }

    void add_instances(const MeshUsage& usage, std::uint32_t bvh_index, std::vector<Aabb>& boxes) {
        const TriangleBvh& blas = scene_.geometries[bvh_index].bvh;
        const WorkingSpace object_space = make_working_space(usage.bounds);
        const double scale = space_.scale / object_space.scale;
        const std::size_t first = boxes.size();
        const std::size_t count = blas.triangle_count == 0 ? 0 : usage.instanced.size();
        scene_.triangle_count += blas.triangle_count * (count + usage.duplicate_count);
        scene_.instances.resize(first + count);
        boxes.resize(first + count);
        parallel::for_chunks(count, 4096, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                const Transform& t = instances_[usage.instanced[i]].transform;
                InstanceView& view = scene_.instances[first + i];
                view = make_instance_view(blas, {t.x * scale, t.y * scale, t.z * scale,
                                                 space_.to_working(t.point(object_space.origin))});
                view.instance_index = usage.instanced[i];
                view.bvh_index = bvh_index;
                boxes[first + i] = compute_world_box(view);
            }
        });
    }

    std::span<const MeshInstance> instances_;
    const InstancingPlan& plan_;
    const WorkingSpace& space_;
    const BuildOptions& options_;
    bool releases_meshes_;
    SceneBvh scene_;
};

}  // namespace

kernel::MeshView SceneBvh::get_view() const {
    return {geometries[0].bvh.get_view(), geometries[0].ranges,
            top_level.nodes.empty() ? nullptr : top_level.nodes.data(), instances.data()};
}

double SceneBvh::compute_support(Vec3 direction, double tolerance) const {
    SupportSearch search(tolerance);
    search.add_triangles(geometries[0].bvh.get_view(), direction, 0);
    if (!instances.empty()) {
        search.add_instances(*this, direction);
    }
    return search.get_support();
}

SceneBvh build_scene_bvh(std::span<const MeshInstance> instances, const InstancingPlan& plan,
                         const WorkingSpace& space, const BuildOptions& options,
                         bool releases_meshes) {
    return SceneBuilder(instances, plan, space, options, releases_meshes).build();
}

}  // namespace sunlit::bvh
