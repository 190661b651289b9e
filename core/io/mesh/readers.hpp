// The readers of mesh formats. Each throws Error or returns a scene that is not empty.
#pragma once

#include <sunlit/error.hpp>
#include <sunlit/scene.hpp>

#include "core/io/file/input_file.hpp"

namespace sunlit {

struct ReadOptions {
    /// Called on the caller's thread only.
    WarningHandler warn = [](const std::string&) {};
    /// The bytes that a thread parses at a time; with its results, a chunk should fit in the L2
    /// cache. The mesh does not depend on it.
    std::size_t chunk_bytes = 1 << 17;
};

Scene read_obj(const InputFile& source, const ReadOptions& options);
Scene read_ply(const InputFile& source, const ReadOptions& options);
Scene read_stl(const InputFile& source, const ReadOptions& options);
Scene read_xyz(const InputFile& source, const ReadOptions& options);
Scene read_off(const InputFile& source, const ReadOptions& options);
Scene read_gltf(const InputFile& source, const ReadOptions& options);

// The material libraries, buffers and textures that a model references.
std::vector<std::filesystem::path> list_obj_dependencies(const InputFile& source);
std::vector<std::filesystem::path> list_ply_dependencies(const InputFile& source);
std::vector<std::filesystem::path> list_gltf_dependencies(const InputFile& source);

}  // namespace sunlit
