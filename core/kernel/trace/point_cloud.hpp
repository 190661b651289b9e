// Point clouds, drawn as discs and spheres through the same traversals as triangles.
#pragma once

#include "core/abi/field_views.hpp"
#include "core/kernel/trace/ray_rect.hpp"
#include "core/kernel/trace/single_ray.hpp"

namespace sunlit::kernel {

/// Replaces the entries of `surfaces` that the cloud hides. `rect` bounds the cloud.
void intersect_points(const FrameParameters& frame, const PointCloudView& cloud,
                      const TileRays& rays, RayRect rect, GBuffer& surfaces,
                      WorkCounters* counters);

/// Sets the light of each ray that a point occludes to 0.
void occlude_by_points(const PointCloudView& cloud, const SectionPlane& section,
                       const ShadowRays& rays, WorkCounters* counters);

/// If the ray hits a point before its `t_max`, lowers that, stores the result in `batch` and
/// returns true.
bool trace_point_ray(const PointCloudView& cloud, const RayBatch& batch, SingleRay& ray);

/// Writes the material and the shading normal of the hit `lanes` of the packet at `offset`.
/// `points` are indices in BVH order.
void shade_points(const PointCloudView& cloud, Int points, Mask lanes, const Vector& view,
                  int offset, GBuffer& surfaces);

}  // namespace sunlit::kernel
