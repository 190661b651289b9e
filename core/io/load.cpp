// The table of readers, which are selected by file extension.
#include <format>
#include <sunlit/load.hpp>

#include "core/base/text.hpp"
#include "core/io/file/decompress.hpp"
#include "core/io/importer/importer.hpp"
#include "core/io/las/las_reader.hpp"
#include "core/io/map/map_frame.hpp"
#include "core/io/mesh/readers.hpp"
#include "core/io/mesh/text_scan.hpp"
#include "core/io/raster/height_map_reader.hpp"
#include "core/io/scene_file/scene_file.hpp"

namespace sunlit {
namespace {

namespace fs = std::filesystem;

struct Reader {
    /// In lower case, separated by spaces.
    std::string_view extensions;
    Scene (*read)(const fs::path&, const LoadOptions&);
    /// Null for a format that references no other files.
    std::vector<fs::path> (*list_dependencies)(const fs::path&) = nullptr;
    bool accepts_gzip = false;
};

/// Rejects the file types that are often saved under a model's name. The signatures are long enough
/// not to match the free text that starts a binary STL.
void check_file_signature(const InputFile& source) {
    using namespace std::string_view_literals;
    constexpr std::string_view web_page = "an HTML page, not a model; download the raw file";
    constexpr std::array<std::array<std::string_view, 2>, 8> signatures{{
        {"version https://git-lfs", "a Git LFS pointer, not the model; run 'git lfs pull'"},
        {"<!doctype html", web_page},
        {"<html", web_page},
        {"pk\x03\x04", "a ZIP archive; unpack it first"},
        {"rar!\x1a\x07", "a RAR archive; unpack it first"},
        {"7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
        {"\x00\x05\x16\x07"sv, "a macOS metadata file (AppleDouble), not the model"},
        {"{\\rtf", "a rich text document; save it as plain text"},
    }};
    const bool is_zip_format = get_extension(get_decompressed_name(source.path())) == ".3mf";
    const std::string head = to_lower_case(source.excerpt(0, 256));
    std::string_view start = head;
    start = trim_whitespace(
        start.substr(start.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    if (start.empty() && head.size() == source.size()) {
        source.fail("the file is empty");
    }
    for (const auto& [signature, description] : signatures) {
        if (start.starts_with(signature) && !(is_zip_format && signature.starts_with("pk"))) {
            source.fail(std::format("this is {}", description));
        }
    }
}

std::unique_ptr<const InputFile> open_model(const fs::path& file) {
    std::unique_ptr<const InputFile> source = decompress(std::make_unique<const InputFile>(file));
    check_file_signature(*source);
    return source;
}

/// The record for a reader of `InputFile`, which may be gzipped or UTF-16.
template <auto Read, auto ListDependencies = nullptr>
constexpr Reader make_model_reader(std::string_view extensions) {
    Reader reader{.extensions = extensions, .accepts_gzip = true};
    reader.read = [](const fs::path& file, const LoadOptions& options) {
        Scene scene =
            Read(*open_model(file), options.warn ? ReadOptions{options.warn} : ReadOptions{});
        scene.sources.insert(scene.sources.begin(), file);
        georeference_model(scene, file.string(), options);
        return scene;
    };
    if constexpr (!std::is_null_pointer_v<decltype(ListDependencies)>) {
        reader.list_dependencies = [](const fs::path& file) {
            return ListDependencies(*open_model(file));
        };
    }
    return reader;
}

/// Elevation grids and point lists share this extension.
Scene load_asc(const fs::path& file, const LoadOptions& options) {
    std::error_code error;
    return fs::is_regular_file(file, error) && is_ascii_grid(InputFile(file))
               ? load_height_map(file, options)
               : make_model_reader<read_xyz>("").read(file, options);
}

constexpr std::array readers{
    make_model_reader<read_obj, list_obj_dependencies>(".obj"),
    make_model_reader<read_ply, list_ply_dependencies>(".ply"),
    make_model_reader<read_stl>(".stl"),
    make_model_reader<read_gltf, list_gltf_dependencies>(".gltf .glb"),
    make_model_reader<read_off>(".off"),
    make_model_reader<read_with_importer>(".3mf"),
    make_model_reader<read_with_importer, list_importer_dependencies>(".fbx .dae .3ds"),
    make_model_reader<read_xyz>(".xyz .pts .txt .csv"),
    Reader{.extensions = ".asc", .read = load_asc, .accepts_gzip = true},
    make_model_reader<read_las>(".las .laz"),
    Reader{".png .tif .tiff .bil .dem .dt1 .dt2 .hgt .img", load_height_map},
    Reader{".vrt", load_height_map, list_mosaic_dependencies},
    Reader{".toml", load_scene_file, list_scene_file_dependencies},
};

const Reader* find_reader(const fs::path& file) {
    const bool is_gzip = get_extension(file) == ".gz";
    const std::string extension = get_extension(get_decompressed_name(file));
    for (const Reader& reader : readers) {
        for (const auto& candidate : std::views::split(reader.extensions, ' ')) {
            if (std::string_view(candidate) == extension && (!is_gzip || reader.accepts_gzip)) {
                return &reader;
            }
        }
    }
    return nullptr;
}

[[noreturn]] void reject_format(const InputFile& source) {
    std::string with_gzip;
    std::string without_gzip;
    for (const Reader& reader : readers) {
        (reader.accepts_gzip ? with_gzip : without_gzip) += std::format(" {}", reader.extensions);
    }
    source.fail(std::format("unsupported format; sunlit reads{} (each also as .gz), and{}",
                            with_gzip, without_gzip));
}

}  // namespace

Scene load(const fs::path& file, const LoadOptions& options) {
    const Reader* const reader = find_reader(file);
    if (reader == nullptr) {
        reject_format(InputFile(file));
    }
    try {
        return reader->read(file, options);
    } catch (const std::bad_alloc&) {
        throw Error(file.string() + ": out of memory; the model is too large for this machine");
    }
}

bool is_loadable(const fs::path& file) { return find_reader(file) != nullptr; }

std::vector<fs::path> list_dependencies(const fs::path& file) {
    const Reader* const reader = find_reader(file);
    // Reading a pipe would consume the data that `load` needs.
    if (std::error_code error; reader == nullptr || reader->list_dependencies == nullptr ||
                               !fs::is_regular_file(file, error)) {
        return {};
    }
    try {
        return reader->list_dependencies(file);
    } catch (const Error&) {
        return {};
    } catch (const std::bad_alloc&) {
        return {};
    }
}

}  // namespace sunlit
