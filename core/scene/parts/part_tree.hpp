// The named parts of objects, and their hierarchy.
#pragma once

#include <span>
#include <string>

#include "core/scene/summary.hpp"

namespace sunlit {

/// The primitives of an object that belong to one part.
struct PartSpan : ObjectRange {
    /// The part within the mesh; null if the mesh has none.
    const Part* mesh_part = nullptr;

    /// That of the innermost part that has one.
    [[nodiscard]] std::string get_name() const;
    /// Whether the part's name, or an ancestor's, equals or matches the shell pattern.
    [[nodiscard]] bool matches(const std::string& glob) const;
};

/// In the order of the primitives, and without gaps.
std::vector<PartSpan> list_part_spans(const Object& object);

/// Makes a new part called `name` the root of the objects' parts, and the part of those without
/// one.
void add_root_part(std::span<Object> objects, std::string name);

}  // namespace sunlit
