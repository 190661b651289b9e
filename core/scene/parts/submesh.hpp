// Copying a range of a mesh's triangles.
#pragma once

#include <sunlit/mesh.hpp>

namespace sunlit {

/// Triangles `begin` to `end`, with only the vertices and materials that they use. The cost does
/// not depend on the size of the rest of the mesh.
Mesh extract_submesh(const Mesh& mesh, std::size_t begin, std::size_t end);

}  // namespace sunlit
