// From the files and directories that the user names to the models among them.
#pragma once

#include <filesystem>
#include <string>
#include <sunlit/batch.hpp>
#include <vector>

namespace sunlit::batch {

struct ModelFile {
    std::filesystem::path file;
    /// Below the directory that was given; the file name, if the file itself was given.
    std::filesystem::path relative_path;
};

/// Replaces each directory by the models in and below it, sorted, and drops repeated files.
/// `config_file` is never a model. Appends what was skipped to `diagnostics`. Throws Error if a
/// directory has no model.
std::vector<ModelFile> find_model_files(const std::vector<std::string>& inputs,
                                        const std::filesystem::path& config_file,
                                        std::vector<Diagnostic>& diagnostics);

/// Those of chair.sunlit.toml and chair.obj.sunlit.toml that exist beside chair.obj.
std::vector<std::filesystem::path> find_settings_files(const std::filesystem::path& model);

}  // namespace sunlit::batch
