// Buffer views compressed with EXT_meshopt_compression or KHR_meshopt_compression.
#pragma once

#include <sunlit/buffer.hpp>

#include "core/io/mesh/gltf/json.hpp"

namespace sunlit::gltf {

/// Null if `view` is not compressed.
const Json& get_meshopt_extension(const Json& view);

/// Throws a JsonError that starts with `owner`.
Buffer<char> decode_meshopt(const Json& extension, std::string_view compressed,
                            std::string_view owner);

}  // namespace sunlit::gltf
