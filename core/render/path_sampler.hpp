// Batches of diffuse light paths, traced by the kernel on all threads.
#pragma once

#include <functional>
#include <span>
#include <sunlit/render.hpp>
#include <vector>

#include "core/abi/frame_parameters.hpp"

namespace sunlit {

/// A point of the unit square, which depends only on `index` and `dimension`.
Float2 hash_to_square(std::uint32_t index, std::uint32_t dimension);

/// Point `index` of the R2 low-discrepancy sequence (Roberts, 2018).
Float2 get_r2_point(std::uint32_t index);

/// The index, in a lattice shared by a 4x4 square of grid points, of ray `ray` of point `phase`.
constexpr int get_interleaved_index(int phase, int ray) {
    constexpr int bayer_matrix[] = {0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};
    return 16 * ray + (bayer_matrix[phase] + 3 * ray) % 16;
}

/// A cosine-distributed ray from `vertex`, for a point of the unit square.
kernel::PathRay sample_diffuse_ray(const kernel::PathVertex& vertex, Float2 point);

/// The ray through image position (x, y), in pixels from the top left corner.
kernel::PathRay make_camera_ray(const kernel::FrameParameters& frame, double x, double y);

/// One thread's access to the kernel.
class PathTracer {
public:
    PathTracer(const kernel::LightKernel& kernel, const kernel::FrameParameters& frame,
               WorkCounters* counters);

    /// At most `kernel::max_path_batch_size` rays. The result is valid until the next call.
    std::span<const kernel::PathVertex> trace(std::span<const kernel::PathRay> rays,
                                              kernel::PathQuery query);

private:
    const kernel::LightKernel& kernel_;
    const kernel::FrameParameters& frame_;
    WorkCounters* counters_;
    Buffer<std::byte> scratch_;
    std::vector<kernel::PathVertex> vertices_;
};

struct PathSampler {
    const kernel::LightKernel& kernel;
    const kernel::FrameParameters& frame;
    /// Null unless the render is measured.
    WorkCounters* counters;
    /// Called between jobs by one thread at a time. It may throw to cancel.
    std::function<void()> poll;

    /// Calls `job(index, tracer)` for each index below `count`, on all threads.
    void run_jobs(std::size_t count,
                  const std::function<void(std::size_t, PathTracer&)>& job) const;
};

/// Adds `part` to `sum`.
void accumulate_counters(WorkCounters& sum, const WorkCounters& part);

}  // namespace sunlit
