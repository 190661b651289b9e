// Batches of arbitrary rays against a prepared scene. Rays pass through texture cut-outs, and none
// passes between triangles that share an edge. They hit every surface that the depth layer shows:
// meshes, points, height maps, terrain and shapes, but not volumetric clouds. A ray that starts
// inside a marched solid hits it at once.
#pragma once

#include <cstdint>
#include <span>
#include <sunlit/ray.hpp>
#include <sunlit/render.hpp>

namespace sunlit {

/// Finds each ray's nearest hit, on all threads. Throws Error if the spans differ in size.
void intersect(const PreparedScene& scene, std::span<const Ray> rays, std::span<Hit> hits);

/// Sets each entry to 1 if its ray hits anything, else 0. Faster than `intersect`.
void occluded(const PreparedScene& scene, std::span<const Ray> rays,
              std::span<std::uint8_t> blocked);

}  // namespace sunlit
