// The conversions from assimp's and lib3mf's data. They throw Error or std::bad_alloc.
#pragma once

#include "core/io/importer/imported_model.hpp"

struct aiMaterial;
struct aiScene;

namespace sunlit {

/// `format` is a file extension without its dot.
ImportedModel import_with_assimp(std::string_view bytes, const std::string& format);

/// Adds the material, and the images of `scene` that it uses, to `model`.
void add_assimp_material(const aiScene& scene, const aiMaterial& material, ImportedModel& model);

/// The result is in millimeters.
ImportedModel import_3mf(std::string_view bytes);

}  // namespace sunlit
