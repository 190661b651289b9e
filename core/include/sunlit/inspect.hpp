// What is in model files, as `sunlit info` reports it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <sunlit/batch.hpp>
#include <sunlit/scene.hpp>
#include <vector>

namespace sunlit {

struct PartInfo {
    /// Its value in the `object` AOV. It is the same under any `include` or `exclude`.
    int id = 0;
    std::string name;
    Summary summary;
};

struct MaterialInfo {
    /// Its value in the `material` AOV.
    int id = 0;
    std::string name;
    Material material;
};

struct ModelInfo {
    std::filesystem::path input;
    Scene scene;
    /// As the `up` option spells it.
    std::string up_name;
    Summary summary;
    std::vector<PartInfo> parts;
    std::vector<MaterialInfo> materials;
};

/// Loads the models that `plan_batch` would find, one at a time, and passes each to `visit`. An
/// input that fails goes to `report`, and the others go on. Throws Error if a setting is invalid or
/// a directory holds no model.
void inspect_models(const std::vector<std::string>& inputs, const Settings& settings,
                    const std::function<void(const ModelInfo&)>& visit,
                    const std::function<void(const Diagnostic&)>& report);

/// The JSON object of `sunlit info --json`.
std::string format_model_json(const ModelInfo& model);

}  // namespace sunlit
