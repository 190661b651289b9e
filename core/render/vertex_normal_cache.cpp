#include "core/render/vertex_normal_cache.hpp"

#include <algorithm>

#include "core/abi/packed_normal.hpp"
#include "core/base/pages.hpp"
#include "core/render/welded_normals.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

using kernel::LeafState;

std::int32_t pack_unit_normal(Vec3 normal) {
    const auto quantize = [](double v) {
        return static_cast<std::int32_t>(v * kernel::packed_normal_scale + 512.5);
    };
    return kernel::pack_normal(quantize(normal.x), quantize(normal.y), quantize(normal.z));
}

/// Returns nullopt unless all three vertices have a finite, non-zero normal.
std::optional<std::array<Vec3, 3>> get_authored_normals(const Mesh& mesh, std::uint32_t triangle,
                                                        const Transform* transform) {
    if (mesh.normals.empty()) {
        return std::nullopt;
    }
    const Triangle& indices =
        (mesh.normal_indices.empty() ? mesh.triangles : mesh.normal_indices)[triangle];
    std::array<Vec3, 3> normals;
    for (int k = 0; k < 3; ++k) {
        const Vec3 normal = indices[k] == no_index ? Vec3{} : to_vec3(mesh.normals[indices[k]]);
        normals[k] = normalize(transform == nullptr ? normal : transform->normal(normal));
        if (!is_finite(normals[k])) {
            return std::nullopt;
        }
    }
    return normals;
}

}  // namespace

VertexNormalCache::VertexNormalCache(const bvh::SceneBvh::Geometry& geometry,
                                     std::span<const MeshInstance> instances, bool is_flattened,
                                     const kernel::KernelTable& kernel)
    : geometry_(geometry),
      bvh_(geometry.bvh.get_view()),
      instances_(instances),
      is_flattened_(is_flattened),
      has_explicit_normals_(
          std::ranges::any_of(geometry.ranges,
                              [&](kernel::InstanceRange range) {
                                  const Mesh& mesh = *instances[range.instance].mesh;
                                  return !mesh.normals.empty() || mesh.is_flat_shaded;
                              })),
      kernel_(kernel),
      rows_(3 * geometry.bvh.primitive_indices.size()),
      states_(geometry.bvh.primitive_indices.size()) {
    if (geometry.bvh.has_split_triangles) {
        welded_normals_ = compute_welded_normals(geometry.bvh);
        has_explicit_normals_ = true;
    }
    disable_huge_pages(std::as_bytes(std::span(rows_)));
}

kernel::NormalsView VertexNormalCache::get_view() {
    return {rows_.data(), states_.data(), this,
            [](VertexNormalCache& cache, bvh::NodeRef leaf, std::int32_t* rows) {
                cache.compute_rows(leaf, rows);
            }};
}

void VertexNormalCache::compute_all() {
    const std::span nodes(geometry_.bvh.nodes.data(),
                          bvh_.nodes == nullptr ? 0 : geometry_.bvh.nodes.size());
    parallel::for_chunks(nodes.size(), 64, [&](std::size_t begin, std::size_t end) {
        std::int32_t rows[3 * bvh::max_leaf_size];
        for (const bvh::Node& node : nodes.subspan(begin, end - begin)) {
            for (int slot = 0; slot < bvh::node_width; ++slot) {
                const bvh::NodeRef child = node.get_child(slot);
                if (child.count != 0 &&
                    states_[bvh_.get_first_index(child)] == LeafState::missing) {
                    compute_rows(child, rows);
                }
            }
        }
    });
}

std::optional<std::array<Vec3, 3>> VertexNormalCache::get_explicit_normals(bvh::NodeRef leaf,
                                                                           int triangle) const {
    const std::uint32_t primitive = bvh_.get_primitive_index(leaf, triangle);
    const kernel::TriangleId id = identify_primitive(geometry_.ranges, primitive);
    const MeshInstance& instance = instances_[id.instance];
    const auto authored = get_authored_normals(*instance.mesh, id.triangle,
                                               is_flattened_ ? &instance.transform : nullptr);
    if (authored || (!instance.mesh->is_flat_shaded && welded_normals_.empty())) {
        return authored;
    }
    if (!instance.mesh->is_flat_shaded) {
        const auto& [a, b, c] = welded_normals_[primitive];
        return std::array{to_vec3(a), to_vec3(b), to_vec3(c)};
    }
    const auto [a, b, c] = bvh_.get_vertices(leaf, triangle);
    const Vec3 normal = cross(b - a, c - a);
    const Vec3 unit = normal == Vec3{} ? normal : normalize(normal);
    return std::array{unit, unit, unit};
}

void VertexNormalCache::compute_rows(bvh::NodeRef leaf, std::int32_t* rows) {
    std::array<std::optional<std::array<Vec3, 3>>, bvh::max_leaf_size> explicit_normals;
    for (std::uint32_t i = 0; has_explicit_normals_ && i < leaf.count; ++i) {
        explicit_normals[i] = get_explicit_normals(leaf, i);
    }
    if (std::count(explicit_normals.begin(), explicit_normals.begin() + leaf.count, std::nullopt) !=
        0) {
        kernel_.smooth_normals(bvh_, leaf, rows);
    }
    for (std::uint32_t i = 0; i < leaf.count; ++i) {
        for (int k = 0; explicit_normals[i] && k < 3; ++k) {
            rows[k * leaf.count + i] = pack_unit_normal(explicit_normals[i].value()[k]);
        }
    }
    // A thread that loses this race has the same values, and need not wait for the winner.
    const std::size_t first = bvh_.get_first_index(leaf);
    LeafState expected = LeafState::missing;
    if (states_[first].compare_exchange_strong(expected, LeafState::being_written)) {
        std::copy_n(rows, 3 * leaf.count, &rows_[3 * first]);
        states_[first].store(LeafState::ready, std::memory_order_release);
    }
}

}  // namespace sunlit
