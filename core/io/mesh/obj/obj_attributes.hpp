// The OBJ statements that apply to the faces after them: materials, groups and smoothing groups.
#pragma once

#include <span>

#include "core/io/mesh/obj/mtl.hpp"
#include "core/io/mesh/obj/obj_scan.hpp"

namespace sunlit {

// In each function, `statements` are those of the entire file, in order.

void assign_obj_materials(std::span<const ObjStatement> statements, const MaterialLibrary& library,
                          ExternalResources& resources, Mesh& mesh);

/// A group is a child of the current object. Equal names under one parent are one part.
void assign_obj_parts(std::span<const ObjStatement> statements, Mesh& mesh);

/// Gives normals to the faces of smoothing groups that have none, and makes the other faces flat.
/// A file with no `s` statement is left to the renderer's automatic smoothing.
void apply_smoothing_groups(std::span<const ObjStatement> statements, Mesh& mesh);

}  // namespace sunlit
