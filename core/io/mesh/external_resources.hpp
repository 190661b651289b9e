// The files that a model references: material libraries, buffers and textures.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <sunlit/error.hpp>
#include <sunlit/mesh.hpp>

#include "core/io/file/input_file.hpp"

namespace sunlit {

/// An image to decode: a file, or else bytes inside the model's own file.
struct ImageRequest {
    std::string name;
    /// The directory that `name` is relative to; by default the model's.
    std::filesystem::path directory;
    std::optional<std::string_view> bytes;
};

/// `text` up to the first '#' that follows a blank.
std::string_view remove_trailing_comment(std::string_view text);

class ExternalResources {
public:
    explicit ExternalResources(
        const InputFile& model, WarningHandler warn = [](const std::string&) {})
        : model_(model), warn_(std::move(warn)) {}

    /// Resolves a path from another machine: with backslashes, in another letter case, with leading
    /// directories that do not exist here, or with a trailing comment. `directory` defaults to the
    /// model's.
    std::optional<std::filesystem::path> find(std::string_view name,
                                              const std::filesystem::path& directory = {});

    /// Like `find`; a missing file is recorded in `get_files` at its expected path.
    std::optional<std::filesystem::path> find_image(const ImageRequest& image);

    /// Decodes in parallel, each image once. An invalid one causes a warning and is null.
    std::vector<std::shared_ptr<const Texture>> load_textures(
        const std::vector<ImageRequest>& images);

    /// Warns with the model's name, up to a limit on the number of warnings.
    void warn(std::string_view text);

    /// Every file found so far, and the expected paths of missing textures.
    [[nodiscard]] const std::vector<std::filesystem::path>& get_files() const { return files_; }

private:
    using Path = std::filesystem::path;

    void record_file(const Path& file);
    std::optional<Path> find_ignoring_case(Path directory, const Path& relative);

    const InputFile& model_;
    WarningHandler warn_;
    int warning_count_ = 0;
    std::vector<Path> files_;
    std::set<Path> recorded_files_;
    /// The entries of each directory, by lower-case name.
    std::map<Path, std::map<std::string, Path>> listings_;
};

}  // namespace sunlit
