// What the readers of scene graphs share: parts, instance limits and the checks of the result.
#pragma once

#include <sunlit/error.hpp>
#include <sunlit/scene.hpp>

#include "core/io/file/input_file.hpp"

namespace sunlit {

/// The most objects that a file may instantiate.
inline constexpr std::size_t max_instance_count = 1 << 24;

/// Throws Error if `count` is above `max_instance_count`.
void check_instance_count(const InputFile& source, std::size_t count);

/// A node of a hierarchy of parts, whose depth is limited since a part's destructor is recursive.
struct PartNode {
    std::shared_ptr<const Part> part;
    int depth = 0;

    /// At the depth limit, the new part is a sibling of this one.
    [[nodiscard]] PartNode make_child(std::string name) const;
};

/// Appends an instance of `mesh`, unless `transform` hides it with a scale of 0. Throws Error for a
/// transform that is not finite.
void add_instance(std::shared_ptr<const Mesh> mesh, const Transform& transform,
                  std::shared_ptr<const Part> part, Scene& scene);

/// Rejects a scene with nothing to draw, and warns of vertices that are not finite.
void check_assembled_scene(const InputFile& source, const Scene& scene, bool has_lines,
                           const WarningHandler& warn);

/// The error for a model that has lines but neither surfaces nor points, in every format.
[[noreturn]] void reject_line_model(const InputFile& source);

}  // namespace sunlit
