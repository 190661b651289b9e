// The three readers of a PLY body.
#pragma once

#include <optional>

#include "core/io/mesh/ply/ply_header.hpp"
#include "core/io/mesh/readers.hpp"

namespace sunlit::ply {

/// Whether nothing follows `offset` but, at most, a line end or padding.
inline bool is_end_of_file(const InputFile& source, std::uint64_t offset) {
    return offset <= source.size() && source.size() - offset <= 4;
}

Mesh read_ascii(const InputFile& source, const Header& header, const ReadOptions& options);
Mesh read_binary(const InputFile& source, const Header& header, const ReadOptions& options);

/// The fast path for the usual binary file: a table of vertices, then at most a table of faces.
/// Any other file, a malformed one included, is left to `read_binary`.
std::optional<Mesh> read_tables(const InputFile& source, const Header& header,
                                const ReadOptions& options);

}  // namespace sunlit::ply
