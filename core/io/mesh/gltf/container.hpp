// The outer structure of a glTF file: the GLB chunks, the JSON and its URIs.
#pragma once

#include <sunlit/error.hpp>

#include "core/io/mesh/gltf/data_uris.hpp"
#include "core/io/mesh/gltf/json.hpp"

namespace sunlit::gltf {

struct Container {
    /// Throws Error or JsonError, also for an unsupported version or required extension.
    Container(const InputFile& source, const WarningHandler& warn);

    /// The JSON as stored in the file, to which `data_uris` points.
    Buffer<char> text;
    DataUris data_uris;
    std::pmr::monotonic_buffer_resource arena;
    Json root;
    /// The range of a GLB's binary chunk.
    std::uint64_t chunk_offset = 0;
    std::uint64_t chunk_size = 0;
};

/// Decodes percent escapes.
std::string uri_to_path(std::string_view uri);

}  // namespace sunlit::gltf
