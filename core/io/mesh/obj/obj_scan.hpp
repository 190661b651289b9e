// Reading the lines of a chunk of an OBJ file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/io/mesh/mesh_chunks.hpp"
#include "core/io/mesh/text_chunks.hpp"

namespace sunlit {

/// A statement that applies to the faces after it: `usemtl`, `o`, `g` or `s`.
struct ObjStatement {
    enum Kind : std::uint8_t { material, object, group, smoothing };

    Kind kind;
    std::size_t first_triangle;
    std::string argument;
};

/// What a chunk holds besides geometry.
struct ObjChunkMetadata {
    struct SkippedLine {
        std::uint64_t offset;
        std::string reason;
    };

    /// The rest of each `mtllib` line.
    std::vector<std::string> libraries;
    /// Their triangle indices are relative to the chunk.
    std::vector<ObjStatement> statements;
    /// From ZBrush's `#MRGB` comments, in the order of the vertices.
    std::vector<Rgba8> vertex_colors;
    bool has_lines = false;
    bool has_points = false;
    /// The first line that may have held a surface and was left out.
    std::optional<SkippedLine> skipped;
};

/// What a chunk's indices may point to. Known only once the entire file has been scanned.
struct ObjIndexRange {
    ElementCounts before;
    ElementCounts total;
};

/// Throws ParseError. Given a `range`, it also does for an index outside it.
void scan_obj(const TextChunk& chunk, MeshChunk& mesh_chunk, ObjChunkMetadata& metadata,
              const ObjIndexRange* range = nullptr);

/// The arguments of the chunk's `mtllib` statements. No geometry is parsed.
std::vector<std::string> find_mtllib_lines(const TextChunk& chunk);

}  // namespace sunlit
