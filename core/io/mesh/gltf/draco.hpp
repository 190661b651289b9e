// Primitives compressed with KHR_draco_mesh_compression.
#pragma once

#include "core/io/mesh/gltf/document.hpp"

namespace sunlit::gltf {

/// A primitive's arrays by their glTF names; the indices are under "indices".
struct DracoArrays {
    std::map<std::string, Array> arrays;
    /// Owns what the arrays point to.
    std::shared_ptr<const void> storage;
};

DracoArrays decode_draco(Document& document, const Json& primitive, const Json& extension);

}  // namespace sunlit::gltf
