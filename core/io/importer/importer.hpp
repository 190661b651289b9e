// 3MF, FBX, COLLADA and 3DS, which lib3mf and assimp read in a helper process.
#pragma once

#include "core/io/mesh/readers.hpp"

namespace sunlit {

/// The extension of `source` selects the format.
Scene read_with_importer(const InputFile& source, const ReadOptions& options);

/// The texture files of a model. These formats have to be parsed entirely to find them.
std::vector<std::filesystem::path> list_importer_dependencies(const InputFile& source);

}  // namespace sunlit
