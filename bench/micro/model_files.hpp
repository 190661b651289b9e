// One model, written in each format the way that exporters write it.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <sunlit/mesh.hpp>

namespace sunlit::bench {

/// Rolling ground with about this many triangles, in pairs that form quads, with normals and uvs.
Mesh make_ground(std::size_t triangle_count);

struct ModelFormat {
    /// The name of the file, and of its benchmark.
    std::string_view name;
    void (*write)(const Mesh& mesh, const std::filesystem::path& file);
};

std::span<const ModelFormat> get_model_formats();

}  // namespace sunlit::bench
