// The fast path for binary PLY faces whose only list is their vertices.
#pragma once

#include <sunlit/mesh.hpp>

#include "core/io/mesh/ply/ply_header.hpp"

namespace sunlit::ply {

bool has_plain_faces(const Header& header, const Element& element);

/// Reads the faces from `offset` to the end of the file into a mesh that has its positions. Returns
/// false if the records are of an unusual kind or malformed, or do not end with the file.
bool read_plain_faces(const InputFile& source, const Header& header, const Element& faces,
                      std::uint64_t offset, std::size_t chunk_bytes, Mesh& mesh);

}  // namespace sunlit::ply
