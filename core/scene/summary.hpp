// Measuring ranges of a scene's primitives.
#pragma once

#include <span>
#include <sunlit/scene.hpp>
#include <vector>

namespace sunlit {

/// The triangles of a mesh, or the points of a cloud.
inline std::size_t count_primitives(const Mesh& mesh) {
    return mesh.triangles.empty() ? mesh.positions.size() : mesh.triangles.size();
}

/// Null if the object is marched.
inline const Mesh* get_mesh(const Object& object) {
    const auto* const mesh = std::get_if<std::shared_ptr<const Mesh>>(&object.geometry);
    return mesh != nullptr ? mesh->get() : nullptr;
}

/// Primitives `begin` to `end` of an object's mesh, or a whole marched object.
struct ObjectRange {
    const Object* object;
    std::size_t begin = 0;
    std::size_t end = 0;
};

void add_summary(Summary& total, const Summary& addend);

/// One result for each range. Instances of one range cost far less than its primitives.
std::vector<Summary> summarize_ranges(std::span<const ObjectRange> ranges, Up up);

}  // namespace sunlit
