// Undoing what may wrap a file's contents: gzip and UTF-16.
#pragma once

#include <memory>

#include "core/io/file/input_file.hpp"

namespace sunlit {

/// The plain contents of `source`, which may be `source` itself. Wrappers are known by their first
/// bytes, since browsers and servers add and remove gzip without renaming the file.
std::unique_ptr<const InputFile> decompress(std::unique_ptr<const InputFile> source);

/// "bunny.ply" for "scans/bunny.ply.gz", and for "scans/bunny.ply".
std::filesystem::path get_decompressed_name(const std::filesystem::path& file);

}  // namespace sunlit
