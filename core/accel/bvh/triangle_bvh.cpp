#include "core/accel/bvh/triangle_bvh.hpp"

#include <atomic>
#include <format>
#include <limits>
#include <memory>
#include <sunlit/error.hpp>
#include <utility>

#include "core/accel/bvh/box_primitives.hpp"
#include "core/accel/bvh/triangle_references.hpp"
#include "parallel/pool.hpp"

namespace sunlit::bvh {
namespace {

using simd::Quad;

TransformedMeshView make_transformed_view(const Mesh& mesh, const WorkingSpace& space) {
    const Vec3 origin = space.origin - mesh.origin;
    const Float3 shift = to_float3(origin);
    return {mesh.positions.data(),
            mesh.triangles.data(),
            mesh.triangles.size(),
            shift,
            to_float3(origin - to_vec3(shift)),
            static_cast<float>(space.scale)};
}

/// The floats of `triangle_count` indexed leaves of one triangle each, which is the worst case.
constexpr std::size_t get_max_indexed_size(std::size_t triangle_count) {
    return triangle_count * IndexedLeaf::get_float_count(3) + sizeof(IndexedLeaf) / sizeof(float);
}

class TrianglePrimitives final : public Primitives {
public:
    TrianglePrimitives(const TransformedMeshView& mesh, const BuildKernel& kernel, TriangleBvh& bvh,
                       PageReleaser releaser)
        : mesh_(mesh),
          kernel_(kernel),
          format_(bvh.format),
          leaves_(bvh.leaves.data()),
          releaser_(std::move(releaser)) {}

    void compute_bounds(std::span<const std::uint32_t> indices,
                        PrimitiveBoundsBatch& bounds) const override {
        kernel_.compute_triangle_bounds(mesh_, indices.data(), indices.size(), bounds);
    }

    void compute_range_bounds(std::uint32_t first, std::size_t count,
                              PrimitiveBoundsBatch& bounds) const override {
        if (first + count + batch_size <= mesh_.triangle_count) {
            kernel_.compute_range_bounds(mesh_, mesh_.triangles + first, count, bounds);
        } else {
            Primitives::compute_range_bounds(first, count, bounds);
        }
    }

    void* lend_scratch() override { return leaves_; }

    void store(const LeafBatch& batch) override {
        const int count =
            format_ == LeafFormat::indexed
                ? store_indexed(batch)
                : kernel_.store_triangles(mesh_, batch, format_, leaves_).degenerate_count;
        if (count != 0) {
            degenerate_count_ += count;
        }
        releaser_.release_elements(
            {batch.primitive_indices + batch.range.begin, batch.range.size()});
    }

    [[nodiscard]] std::size_t get_degenerate_count() const { return degenerate_count_; }

private:
    /// The encoded size is unknown beforehand, so leaves are encoded in the cache and then
    /// appended.
    int store_indexed(const LeafBatch& batch) {
        thread_local const auto scratch = std::make_unique_for_overwrite<float[]>(
            get_max_indexed_size(LeafBatch::max_primitive_count));
        const StoredTriangles stored =
            kernel_.store_triangles(mesh_, batch, format_, scratch.get());
        const std::size_t offset = float_count_.fetch_add(stored.float_count);
        if ((offset + stored.float_count) / IndexedLeaf::alignment > no_index) {
            throw Error(std::format(
                "the BVH leaves of {} triangles exceed the limit of 64 GiB; split the mesh",
                mesh_.triangle_count));
        }
        std::copy_n(scratch.get(), stored.float_count, leaves_ + offset);
        for (NodeRef& leaf : batch.leaves) {
            leaf.first += offset / IndexedLeaf::alignment;
        }
        return stored.degenerate_count;
    }

    TransformedMeshView mesh_;
    BuildKernel kernel_;
    LeafFormat format_;
    float* leaves_;
    PageReleaser releaser_;
    alignas(64) std::atomic<std::size_t> degenerate_count_{0};
    std::atomic<std::size_t> float_count_{0};
};

/// Stores each reference's entire triangle, in a leaf whose box is only that of the references.
class ReferencePrimitives final : public BoxPrimitives {
public:
    ReferencePrimitives(const TriangleReferences& references, TrianglePrimitives& triangles)
        : BoxPrimitives(references.boxes), references_(references), triangles_(triangles) {}

    void store(const LeafBatch& batch) override {
        std::vector<Aabb> boxes(batch.leaves.size());
        BoxPrimitives::store({batch.primitive_indices, batch.range, batch.leaves, boxes.data()});
        for (std::uint32_t& index :
             std::span(batch.primitive_indices + batch.range.begin, batch.range.size())) {
            index = references_.triangles[index];
        }
        triangles_.store(batch);
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            batch.boxes[i] = {simd::max(batch.boxes[i].lower, boxes[i].lower),
                              simd::min(batch.boxes[i].upper, boxes[i].upper)};
        }
    }

private:
    const TriangleReferences& references_;
    TrianglePrimitives& triangles_;
};

/// The box around every `stride`th triangle that is not degenerate, without the mesh's origin.
Bounds compute_sampled_bounds(const Mesh& mesh, std::size_t stride) {
    Bounds bounds;
    for (std::size_t i = 0; i < mesh.triangles.size(); i += stride) {
        const auto get_vertex = [&](int k) {
            return to_vec3(mesh.positions[mesh.triangles[i][k]]);
        };
        const Vec3 normal = cross(get_vertex(1) - get_vertex(0), get_vertex(2) - get_vertex(0));
        for (int k = 0; is_finite(normal) && normal != Vec3{} && k < 3; ++k) {
            bounds.grow(get_vertex(k));
        }
    }
    return bounds;
}

}  // namespace

Bounds compute_vertex_bounds(const Mesh& mesh) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const auto bound_chunk = [&](std::size_t begin, std::size_t end) {
        // Two accumulators shorten the dependency chain.
        Aabb box{simd::make_quad(infinity), simd::make_quad(-infinity)};
        Aabb other = box;
        const auto add = [&](Aabb& to, std::size_t i) {
            // Infinities become NaN, which a box ignores.
            const Quad position = simd::load_quad(mesh.positions[i].data());
            to.grow(position + position * 0);
        };
        for (std::size_t i = begin; i + 1 < end; i += 2) {
            __builtin_prefetch(mesh.positions.data() + i + 256);
            add(box, i);
            add(other, i + 1);
        }
        add(other, end - 1);
        box.grow(other);
        return Bounds{Vec3{box.lower[0], box.lower[1], box.lower[2]} + mesh.origin,
                      Vec3{box.upper[0], box.upper[1], box.upper[2]} + mesh.origin};
    };
    Bounds bounds;
    for (const Bounds& chunk_bounds :
         parallel::map_chunks(mesh.positions.size(), 1 << 16, bound_chunk)) {
        bounds.grow(chunk_bounds);
    }
    return is_finite(bounds.size()) ? bounds : Bounds{};
}

Bounds estimate_triangle_bounds(const Mesh& mesh) {
    // Vertices are much faster to bound than triangles, but an unused one may lie so far out that
    // it spoils the working space. A sample of triangles usually rules that out.
    const Bounds vertex_bounds = compute_vertex_bounds(mesh);
    Bounds bounds;
    for (const std::size_t stride : {mesh.triangles.size() / 64 + 1, std::size_t{1}}) {
        bounds = compute_sampled_bounds(mesh, stride);
        if (!bounds.empty() && length(bounds.size()) >= 1e-3 * length(vertex_bounds.size())) {
            return vertex_bounds;
        }
    }
    return {bounds.lower + mesh.origin, bounds.upper + mesh.origin};
}

TriangleBvh build_triangle_bvh(const Mesh& mesh, const Bounds& bounds, const WorkingSpace& space,
                               const BuildOptions& options, TriangleHandling handling) {
    const TransformedMeshView view = make_transformed_view(mesh, space);
    const Aabb extent = make_aabb({space.to_working(bounds.lower), space.to_working(bounds.upper)});
    const std::optional<TriangleReferences> references =
        make_triangle_references(view, extent, handling.drops_duplicates);
    const std::size_t count = references ? references->triangles.size() : mesh.triangles.size();
    const bool is_indexed =
        count >= min_indexed_triangle_count && mesh.positions.size() <= 2 * mesh.triangles.size();
    TriangleBvh bvh;
    bvh.format = is_indexed ? LeafFormat::indexed : LeafFormat::expanded;
    bvh.leaves.resize(is_indexed ? get_max_indexed_size(count) : 9 * count);
    TrianglePrimitives triangles(view, options.kernel, bvh,
                                 handling.releases_pages && !references
                                     ? PageReleaser(std::span(mesh.triangles))
                                     : PageReleaser());
    if (references) {
        ReferencePrimitives primitives(*references, triangles);
        static_cast<Bvh&>(bvh) = build(primitives, count, extent, options);
        bvh.triangle_count = references->triangle_count;
        bvh.has_split_triangles = references->has_splits;
    } else {
        static_cast<Bvh&>(bvh) = build(triangles, count, extent, options);
        bvh.triangle_count = count - triangles.get_degenerate_count();
    }
    // With thousands of small BVHs, worst-case sizes would waste most of a huge page on each.
    if (bvh.nodes.size() * sizeof(Node) < huge_page_size / 2) {
        bvh.nodes = SparseBuffer<Node>(bvh.nodes);
    }
    return bvh;
}

}  // namespace sunlit::bvh
