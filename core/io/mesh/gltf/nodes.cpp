#include "core/io/mesh/gltf/nodes.hpp"

#include <format>
#include <ranges>

namespace sunlit::gltf {
namespace {

/// The format gives a node one parent, but some files share nodes, which can multiply
/// exponentially.
constexpr std::size_t max_repeated_visits = 1 << 20;

/// `axis` and `w` are a quaternion, which need not be of unit length.
Transform compose_transform(Vec3 translation, Vec3 axis, double w, Vec3 scale) {
    const double norm = dot(axis, axis) + w * w;
    const auto rotate = [&](Vec3 v) {
        return norm > 0 ? v + cross(axis, cross(axis, v) + v * w) * (2 / norm) : v;
    };
    return {rotate({scale.x, 0, 0}), rotate({0, scale.y, 0}), rotate({0, 0, scale.z}), translation};
}

Transform get_local_transform(const Json& node) {
    if (const Json& matrix = node["matrix"]; matrix.size() == 16) {
        return {matrix.get_vector({}, 0), matrix.get_vector({}, 4), matrix.get_vector({}, 8),
                matrix.get_vector({}, 12)};
    }
    const Json& rotation = node["rotation"];
    return compose_transform(node["translation"].get_vector({}), rotation.get_vector({}),
                             rotation[3].get_number(1), node["scale"].get_vector({1, 1, 1}));
}

/// The node's name, else its mesh's, else its index.
std::string get_node_name(const Document& document, const Json& node, std::size_t index) {
    std::string_view name = node["name"].get_string();
    if (const std::optional<std::size_t> mesh = node["mesh"].find_integer(); mesh && name.empty()) {
        name = document.get_root()["meshes"][*mesh]["name"].get_string();
    }
    return name.empty() ? std::format("node {}", index) : std::string(name);
}

/// Throws Error for an index out of range.
std::vector<std::size_t> get_node_indices(const Document& document, const Json& list) {
    std::vector<std::size_t> indices;
    for (const Json& entry : list.get_children()) {
        if (const std::optional<std::size_t> index = entry.find_integer()) {
            std::ignore = document.get_item("nodes", *index, "node");
            indices.push_back(*index);
        }
    }
    return indices;
}

/// The nodes that have no parent. Throws Error unless all others descend from them without a cycle.
std::vector<std::size_t> find_root_nodes(const Document& document) {
    const Json& nodes = document.get_root()["nodes"];
    std::vector<std::size_t> parent_counts(nodes.size());
    for (const Json& node : nodes.get_children()) {
        for (const std::size_t child : get_node_indices(document, node["children"])) {
            ++parent_counts[child];
        }
    }
    std::vector<std::size_t> roots;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        if (parent_counts[node] == 0) {
            roots.push_back(node);
        }
    }
    std::vector<std::size_t> reached = roots;
    for (std::size_t i = 0; i < reached.size(); ++i) {
        for (const std::size_t child : get_node_indices(document, nodes[reached[i]]["children"])) {
            if (--parent_counts[child] == 0) {
                reached.push_back(child);
            }
        }
    }
    if (reached.size() != nodes.size()) {
        document.get_source().fail(
            std::format("node {} is in, or below, a cycle of nodes",
                        std::ranges::max_element(parent_counts) - parent_counts.begin()));
    }
    return roots;
}

}  // namespace

std::vector<SceneNode> traverse_scene(const Document& document) {
    const Json& root = document.get_root();
    const Json& nodes = root["nodes"];
    std::vector<SceneNode> visited;
    visited.reserve(nodes.size());
    const auto visit_children = [&](const std::vector<std::size_t>& indices,
                                    const SceneNode& parent) {
        for (const std::size_t index : indices) {
            const Json& node = nodes[index];
            visited.push_back(
                {index, parent.to_world * get_local_transform(node),
                 parent.part_node.make_child(get_node_name(document, node, index)),
                 parent.is_visible &&
                     node["extensions"]["KHR_node_visibility"]["visible"].get_bool(true)});
        }
        if (visited.size() > nodes.size() + max_repeated_visits) {
            document.get_source().fail(
                std::format("nodes with several parents repeat more than the limit of {} times",
                            max_repeated_visits));
        }
    };
    std::vector<std::size_t> roots = find_root_nodes(document);
    if (root["scenes"].size() != 0) {
        const Json& scene =
            document.get_item("scenes", root["scene"].find_integer().value_or(0), "scene");
        roots = get_node_indices(document, scene["nodes"]);
    }
    visit_children(roots, {.is_visible = true});
    // NOLINTBEGIN(modernize-loop-convert,performance-unnecessary-copy-*): the list grows.
    for (std::size_t next = 0; next < visited.size(); ++next) {
        if (const Json& children = nodes[visited[next].index]["children"]; children.size() != 0) {
            const SceneNode parent = visited[next];
            visit_children(get_node_indices(document, children), parent);
        }
    }
    // NOLINTEND(modernize-loop-convert,performance-unnecessary-copy-*)
    return visited;
}

std::vector<NamedCamera> read_cameras(const Document& document, std::span<const SceneNode> nodes) {
    std::multimap<std::size_t, NamedCamera> cameras;
    for (const SceneNode& node : nodes) {
        const std::optional<std::size_t> index =
            document.get_root()["nodes"][node.index]["camera"].find_integer();
        const Json& source = document.get_root()["cameras"][index.value_or(no_index)];
        // A glTF camera looks along -Z with Y up, and ignores its node's scale.
        const Vec3 forward = normalize(-node.to_world.z);
        const Vec3 right = normalize(cross(forward, node.to_world.y));
        if (source.is_null() || !is_finite(right + node.to_world.translation)) {
            continue;
        }
        Camera camera{
            .pose = Transform{right, cross(forward, right), forward, node.to_world.translation}};
        if (source["type"].get_string() == "orthographic") {
            camera.orthographic = true;
            camera.ortho_height = 2 * std::abs(source["orthographic"]["ymag"].get_number(1));
        } else {
            camera.fov_degrees =
                source["perspective"]["yfov"].get_number(radians(camera.fov_degrees)) / radians(1);
        }
        const std::string_view name = source["name"].get_string();
        cameras.emplace(
            index.value(),
            NamedCamera{name.empty() ? node.part_node.part->name : std::string(name), camera});
    }
    return cameras | std::views::values | std::ranges::to<std::vector>();
}

std::vector<Transform> read_gpu_instances(Document& document, const Json& node) {
    const Json& attributes = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    std::optional<std::size_t> count;
    const auto find_array = [&](std::string_view name,
                                std::size_t components) -> std::optional<Array> {
        const std::optional<std::size_t> index = attributes[name].find_integer();
        if (!index) {
            return std::nullopt;
        }
        const Array array = document.get_accessor(*index, components);
        check_instance_count(document.get_source(), array.count);
        if (array.count != count.value_or(array.count)) {
            document.get_source().fail(
                std::format("accessor {}: instance arrays must be equally long", *index));
        }
        count = array.count;
        return array;
    };
    const std::optional<Array> translations = find_array("TRANSLATION", 3);
    const std::optional<Array> rotations = find_array("ROTATION", 4);
    const std::optional<Array> scales = find_array("SCALE", 3);
    std::vector<Transform> instances(count.value_or(0));
    for (std::size_t i = 0; i < instances.size(); ++i) {
        instances[i] = compose_transform(translations ? translations->get_vector(i) : Vec3{},
                                         rotations ? rotations->get_vector(i) : Vec3{},
                                         rotations ? rotations->get(i, 3) : 1,
                                         scales ? scales->get_vector(i) : Vec3{1, 1, 1});
    }
    return instances;
}

std::vector<Transform> compute_joint_transforms(Document& document, std::size_t skin,
                                                const std::vector<Transform>& to_world) {
    const Json& entry = document.get_item("skins", skin, "skin");
    const std::optional<std::size_t> accessor = entry["inverseBindMatrices"].find_integer();
    const Array matrices = accessor ? document.get_accessor(*accessor, 16) : Array{};
    std::vector<Transform> joints;
    for (const std::size_t node : get_node_indices(document, entry["joints"])) {
        const std::size_t i = joints.size();
        const Transform inverse_bind =
            i < matrices.count ? Transform{matrices.get_vector(i, 0), matrices.get_vector(i, 4),
                                           matrices.get_vector(i, 8), matrices.get_vector(i, 12)}
                               : Transform{};
        joints.push_back(to_world[node] * inverse_bind);
    }
    return joints;
}

}  // namespace sunlit::gltf
