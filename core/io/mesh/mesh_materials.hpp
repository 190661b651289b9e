// The material rules that depend on a mesh's texture coordinates.
#pragma once

#include "core/io/mesh/material_description.hpp"

namespace sunlit {

/// Replaces each material whose texture names contain "<UDIM>" by one for each tile that its
/// triangles use, and updates `mesh.material_indices`.
void split_udim_materials(std::vector<MaterialDescription>& descriptions, Mesh& mesh);

/// For formats with no alpha mode: makes a mask of each opaque material whose triangles cover both
/// transparent and opaque texels of its color texture. An atlas that is transparent only between
/// its charts stays opaque.
void detect_alpha_masks(Mesh& mesh);

/// Releases the texture coordinates if no material has a texture.
void drop_unused_uvs(Mesh& mesh);

}  // namespace sunlit
