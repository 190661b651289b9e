// The node hierarchy of a glTF scene, with its instances and joints.
#pragma once

#include "core/io/mesh/gltf/document.hpp"
#include "core/io/mesh/scene_assembly.hpp"

namespace sunlit::gltf {

struct SceneNode {
    std::size_t index;
    Transform to_world;
    PartNode part_node;
    bool is_visible;
};

/// The nodes of the default scene, parents first. Throws Error for a cycle.
std::vector<SceneNode> traverse_scene(const Document& document);

/// The camera of each node that has one, in the order of the file's cameras.
std::vector<NamedCamera> read_cameras(const Document& document, std::span<const SceneNode> nodes);

/// The local transforms of a node's EXT_mesh_gpu_instancing; empty if it has none.
std::vector<Transform> read_gpu_instances(Document& document, const Json& node);

/// The mesh-to-world transform of each joint of a skin. `to_world` has an entry for every node.
std::vector<Transform> compute_joint_transforms(Document& document, std::size_t skin,
                                                const std::vector<Transform>& to_world);

}  // namespace sunlit::gltf
