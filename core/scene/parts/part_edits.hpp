// Selecting parts by name, and replacing their materials.
#pragma once

#include <string>
#include <sunlit/error.hpp>
#include <sunlit/scene.hpp>
#include <vector>

namespace sunlit {

class PartIndex;

struct MaterialOverride {
    std::string glob;
    Material material;
};

/// A glob matches a part's name or an ancestor's.
struct PartEdits {
    /// When empty, every part is included.
    std::vector<std::string> include_globs;
    std::vector<std::string> exclude_globs;
    /// The last match wins.
    std::vector<MaterialOverride> materials;
    /// Gives each part that has no override a color of its own.
    bool colors_by_part = false;

    [[nodiscard]] bool is_empty() const {
        return include_globs.empty() && exclude_globs.empty() && materials.empty() &&
               !colors_by_part;
    }
};

/// Splits an object where its parts are treated differently, keeping the order of the triangles.
/// `index` is that of the scene. Warns of a glob that matches nothing, and throws Error if no part
/// is left.
void apply_part_edits(Scene& scene, const PartEdits& edits, const PartIndex& index,
                      const WarningHandler& warn);

}  // namespace sunlit
