// Checks on a scene's data. Kernels rely on them and do not check again.
#pragma once

#include <sunlit/scene.hpp>

namespace sunlit {

/// Throws Error unless the mesh's arrays have matching sizes and every index names something.
void validate_mesh(const Mesh& mesh);

/// Checks each object's mesh, material and transform.
void validate_objects(const Scene& scene);

}  // namespace sunlit
