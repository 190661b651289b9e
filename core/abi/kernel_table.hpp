// The entry points of the code that is compiled once for each instruction set.
#pragma once

#include <cstddef>
#include <sunlit/counters.hpp>
#include <sunlit/ray.hpp>

#include "core/abi/bvh_build.hpp"
#include "core/abi/frame_parameters.hpp"
#include "core/abi/mesh_view.hpp"
#include "core/abi/working_space.hpp"

namespace sunlit::kernel {

/// Renders square blocks of pixels.
struct Integrator {
    int (*get_block_side)(const FrameParameters& frame);
    /// The size of each thread's `scratch`, which must be aligned to a cache line.
    std::size_t scratch_bytes;
    /// Renders the block at (left, top), clipped to `canvas`, whose `row_stride` and `rows` must be
    /// set. Returns whether any ray hit the model.
    bool (*render_block)(const FrameParameters& frame, const Canvas& canvas, int left, int top,
                         void* scratch, WorkCounters* counters);
};

/// Incoherent rays and their results: `hits`, or `blocked` if that is null. Kernels write a
/// geometry index (see GeometryRecord) to `Hit::object`, and leave `Hit::triangle` to the caller.
struct RayBatch {
    WorkingSpace space;
    const Ray* rays;
    int count;
    Hit* hits;
    std::uint8_t* blocked;
    /// Unless null, receives each hit's interpolated unit normal, on the side of `Hit::normal`.
    /// This needs `MeshView::normals`.
    Float3* shading_normals = nullptr;
};

struct KernelTable {
    /// One ray through each pixel's center: AOVs, and `plain` pixels.
    Integrator single_sample_integrator;
    /// Pixels made of several samples.
    Integrator multisample_integrator;
    /// Pixels that are the samples of a height map; see core/render/relief.hpp.
    Integrator relief_integrator;
    /// Writes a leaf's rows of `NormalsView`, averaged over the triangles around each vertex.
    void (*smooth_normals)(const bvh::TriangleBvhView& bvh, bvh::NodeRef leaf, std::int32_t* rows);
    void (*trace_rays)(const MeshView& mesh, const RayBatch& batch);
    /// Updates the results of `trace_rays` with the marched surfaces and point clouds.
    void (*trace_field_rays)(const Fields& fields, const RayBatch& batch);
    bvh::BuildKernel build;
    LightKernel light;
};

}  // namespace sunlit::kernel
