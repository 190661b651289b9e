#include "core/batch/input_files.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <map>
#include <set>
#include <sunlit/load.hpp>
#include <utility>

#include "core/base/text.hpp"
#include "core/io/file/decompress.hpp"
#include "core/io/image/encode.hpp"

namespace sunlit::batch {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view settings_suffix = ".sunlit.toml";

enum class EntryKind : std::uint8_t {
    model,
    /// A height map, unless the directory holds models.
    raster,
    /// A model in a format that sunlit does not read.
    unsupported_model,
    /// Has a model's name, but is a FIFO, a socket or a device.
    special_file,
    /// A file that belongs to a model, or that sunlit wrote.
    companion,
    other,
};

/// `extensions` has a space on both sides of each.
bool has_extension_in(const fs::path& file, std::string_view extensions) {
    return extensions.contains(' ' + get_extension(get_decompressed_name(file)) + ' ');
}

/// Tells a table of coordinates from the notes and licenses that share its extensions.
bool is_mostly_numeric(const fs::path& file) {
    constexpr std::size_t sample_size = 4096;
    try {
        const std::string sample =
            decompress(std::make_unique<const InputFile>(file))->excerpt(0, sample_size);
        return std::ranges::count_if(sample, [](unsigned char c) { return std::isdigit(c); }) >
               std::ranges::count_if(sample, [](unsigned char c) { return std::isalpha(c); });
    } catch (const Error&) {
        return true;  // Loading it reports the cause.
    }
}

EntryKind classify_entry(const fs::directory_entry& entry) {
    const fs::path& file = entry.path();
    std::error_code ignored;
    if (file.string().ends_with(settings_suffix)) {
        return EntryKind::companion;
    }
    if (!is_loadable(file)) {
        if (has_extension_in(file,
                             " .3dm .abc .amf .blend .c4d .catpart .dgn .dwg .dxf .e57 .f3d .fcstd "
                             ".ifc .iges .igs .ipt .lwo .ma .max .mb .pcd .prt .rvt .scad .skp "
                             ".sldasm .sldprt .step .stp .usd .usda .usdc .usdz .vox .vtk .vtp "
                             ".vtu .wrl .x3d .x_t .ztl ")) {
            return EntryKind::unsupported_model;
        }
        return has_extension_in(file,
                                " .bin .bmp .dds .exr .hdr .jpeg .jpg .ktx2 .mtl .npy .ovr .pgw "
                                ".ppm .prj .tfw .tga .webp .wld ")
                   ? EntryKind::companion
                   : EntryKind::other;
    }
    if (entry.is_other(ignored)) {
        return EntryKind::special_file;
    }
    if (has_extension_in(file, " .png .tif .tiff ")) {
        return is_written_by_sunlit(file) ? EntryKind::companion : EntryKind::raster;
    }
    const bool is_prose = has_extension_in(file, " .csv .txt ") && !is_mostly_numeric(file);
    return is_prose ? EntryKind::other : EntryKind::model;
}

std::string format_file_list(const std::vector<fs::path>& files) {
    constexpr std::size_t max_listed_count = 20;
    std::vector<std::string> names(files.begin(),
                                   files.begin() + std::min(files.size(), max_listed_count));
    if (files.size() > names.size()) {
        names.push_back(std::format("and {} more", files.size() - names.size()));
    }
    return join(names, ", ");
}

/// Drops the images that are a model's textures.
void erase_dependencies(std::vector<fs::path>& images, const std::vector<fs::path>& models) {
    std::set<fs::path> dependencies;
    for (const fs::path& model : images.empty() ? std::vector<fs::path>() : models) {
        for (const fs::path& dependency : list_dependencies(model)) {
            dependencies.insert(dependency.lexically_normal());
        }
    }
    std::erase_if(images, [&](const fs::path& image) {
        return dependencies.contains(image.lexically_normal());
    });
}

std::vector<fs::path> scan_directory(const fs::path& directory, const fs::path& config_file,
                                     std::vector<Diagnostic>& diagnostics) {
    const auto warn = [&](const fs::path& file, std::string_view cause) {
        diagnostics.emplace_back(Diagnostic::Severity::warning, file,
                                 std::format("{}: skipped: {}", file.string(), cause));
    };
    std::map<EntryKind, std::vector<fs::path>> files;
    fs::recursive_directory_iterator entry(directory);
    for (; entry != fs::recursive_directory_iterator(); ++entry) {
        std::error_code error;
        if (entry->path().filename().string().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (entry->is_directory(error)) {
            if (const fs::directory_iterator probe(entry->path(), error); error) {
                warn(entry->path(), error.message());
                entry.disable_recursion_pending();
            } else if (entry->is_symlink(error)) {
                warn(entry->path(), "links to directories are not followed; give it as an input");
            }
        } else if (config_file.empty() || !fs::equivalent(entry->path(), config_file, error)) {
            files[classify_entry(*entry)].push_back(entry->path());
        }
    }
    for (auto& [kind, paths] : files) {
        std::ranges::sort(paths);
    }
    std::vector<fs::path>& models = files[EntryKind::model];
    const std::vector<fs::path>& unsupported = files[EntryKind::unsupported_model];
    // Beside models, images are textures or thumbnails. A survey's point files leave them terrain.
    const bool has_only_surveys = std::ranges::all_of(models, [](const fs::path& file) {
        return has_extension_in(file, " .asc .csv .las .laz .txt ");
    });
    if (has_only_surveys && unsupported.empty()) {
        models.append_range(std::exchange(files[EntryKind::raster], {}));
        std::ranges::sort(models);
    }
    if (models.empty()) {
        throw Error(std::format(
            "{}: this directory holds no model, height map or scene file that sunlit reads{}",
            directory.string(),
            unsupported.empty() ? "" : "; export " + format_file_list(unsupported) + " as glTF"));
    }

    for (const fs::path& file : unsupported) {
        warn(file, "unsupported format; export it as glTF, OBJ or STL");
    }
    for (const fs::path& file : files[EntryKind::special_file]) {
        warn(file, "not a regular file");
    }
    std::vector<fs::path>& others = files[EntryKind::raster];
    erase_dependencies(others, models);
    others.append_range(files[EntryKind::other]);
    if (!others.empty()) {
        diagnostics.emplace_back(Diagnostic::Severity::note, directory,
                                 "skipped, as not models: " + format_file_list(others));
    }
    return models;
}

}  // namespace

std::vector<ModelFile> find_model_files(const std::vector<std::string>& inputs,
                                        const fs::path& config_file,
                                        std::vector<Diagnostic>& diagnostics) {
    std::vector<ModelFile> models;
    std::set<fs::path> visited;
    const auto add_model = [&](const fs::path& file, const fs::path& relative_path) {
        if (visited.insert(fs::absolute(file).lexically_normal()).second) {
            models.emplace_back(file, relative_path);
        }
    };
    for (const fs::path input : inputs) {
        if (input.empty()) {
            throw Error("an input's name is empty");
        }
        if (std::error_code ignored; !fs::is_directory(input, ignored)) {
            add_model(input, input.filename());
            continue;
        }
        try {
            for (const fs::path& file : scan_directory(input, config_file, diagnostics)) {
                add_model(file, file.lexically_relative(input));
            }
        } catch (const fs::filesystem_error& error) {
            throw Error(std::format("{}: cannot list: {}", input.string(), error.code().message()));
        }
    }
    return models;
}

std::vector<fs::path> find_settings_files(const fs::path& model) {
    const fs::path name = get_decompressed_name(model);
    std::vector<fs::path> files;
    for (const fs::path& prefix : {name.stem(), name}) {
        const fs::path file = model.parent_path() / prefix += settings_suffix;
        if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
            files.push_back(file);
        }
    }
    return files;
}

}  // namespace sunlit::batch
