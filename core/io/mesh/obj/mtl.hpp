// Parsing MTL material libraries.
#pragma once

#include <string>
#include <vector>

#include "core/io/mesh/material_description.hpp"

namespace sunlit {

struct MaterialLibrary {
    std::map<std::string, MaterialDescription, std::less<>> materials;
    bool has_missing_file = false;

    /// Ignores a trailing comment in either name, if there is no exact match. Null if absent.
    [[nodiscard]] const MaterialDescription* find(std::string_view name) const;
};

/// Adds the materials of one MTL file. An invalid statement causes a warning.
void parse_mtl(const InputFile& source, ExternalResources& resources, MaterialLibrary& library);

/// The materials of the files on an OBJ's `mtllib` lines. A missing file causes a warning.
MaterialLibrary read_material_libraries(const InputFile& obj,
                                        const std::vector<std::string>& mtllib_lines,
                                        ExternalResources& resources);

}  // namespace sunlit
