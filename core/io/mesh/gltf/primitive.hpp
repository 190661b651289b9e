// Converting a glTF primitive to a mesh.
#pragma once

#include "core/io/mesh/gltf/materials.hpp"

namespace sunlit::gltf {

/// The deformation that a node applies to its mesh.
struct Pose {
    /// One for each morph target.
    std::vector<double> weights;
    /// For a skin: the mesh-to-world transform of each joint.
    std::vector<Transform> joints;
};

bool is_line_primitive(const Json& primitive);

/// Triangles or points; a mesh with no positions if there are neither. `name` identifies the
/// primitive in messages. Several threads may call this on one document.
Mesh read_primitive(Document& document, const Json& primitive, const PrimitiveMaterial* material,
                    const Pose& pose, const std::string& name);

}  // namespace sunlit::gltf
