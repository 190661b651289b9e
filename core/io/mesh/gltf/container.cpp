#include "core/io/mesh/gltf/container.hpp"

#include <charconv>
#include <format>

#include "core/base/text.hpp"
#include "core/io/mesh/parallel_read.hpp"
#include "core/io/mesh/scalars.hpp"

namespace sunlit::gltf {
namespace {

/// Returns the offset and size of the JSON, and stores those of the binary chunk.
std::pair<std::uint64_t, std::uint64_t> find_chunks(const InputFile& source, Container& container) {
    if (source.excerpt(0, 4) != "glTF") {
        return {0, source.size()};
    }
    Buffer<char> scratch;
    const auto read_uint32 = [&](std::uint64_t offset) -> std::uint64_t {
        return load_scalar<std::uint32_t>(source.read(offset, 4, scratch));
    };
    if (read_uint32(4) != 2) {
        source.fail(
            std::format("GLB version {} is not supported; export glTF 2.0", read_uint32(4)));
    }
    constexpr std::uint64_t json_offset = 20;
    const std::uint64_t json_size = read_uint32(12);
    const std::uint64_t next = json_offset + json_size;
    if (source.excerpt(next + 4, 3) == "BIN") {
        container.chunk_offset = next + 8;
        container.chunk_size = read_uint32(next);
    }
    const std::uint64_t declared_size =
        std::max({read_uint32(8), next, container.chunk_offset + container.chunk_size});
    if (declared_size > source.size()) {
        source.fail_at_byte(
            source.size(),
            std::format("the file is truncated: its header declares {} bytes", declared_size));
    }
    return {json_offset, json_size};
}

void check_version(const InputFile& source, const Json& asset) {
    const std::string_view version = asset["version"].get_string();
    if (version.empty()) {
        source.fail("not valid glTF 2.0: asset.version is missing");
    }
    const std::string_view min_version = asset["minVersion"].get_string();
    if (!version.starts_with('2') || min_version > "2.0.0") {
        source.fail(std::format("glTF {} is not supported; export glTF 2.0",
                                version.starts_with('2')
                                    ? "minVersion " + make_printable(min_version)
                                    : "version " + make_printable(version)));
    }
}

void check_required_extensions(const InputFile& source, const Json& names,
                               const WarningHandler& warn) {
    constexpr auto supported = std::to_array<std::string_view>(
        {"EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp",
         "KHR_draco_mesh_compression", "KHR_lights_punctual", "KHR_materials_emissive_strength",
         "KHR_materials_ior", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_specular",
         "KHR_materials_transmission", "KHR_materials_unlit", "KHR_materials_volume",
         "KHR_mesh_quantization", "KHR_meshopt_compression", "KHR_node_visibility",
         "KHR_texture_transform"});
    for (const Json& entry : names.get_children()) {
        const std::string_view name = entry.get_string();
        if (std::ranges::contains(supported, name)) {
            continue;
        }
        const std::string problem =
            std::format("the required extension {} is not supported", make_printable(name, 80));
        if (name.find("_materials_") != 3 && name.find("_texture_") != 3) {
            source.fail(problem + "; export without it");
        }
        warn(source.message(problem + "; the shape is right, but colors may differ"));
    }
}

}  // namespace

Container::Container(const InputFile& source, const WarningHandler& warn) {
    const auto [offset, size] = find_chunks(source, *this);
    text = read_in_parallel(source, offset, size);
    root = parse_json(data_uris.extract({text.data(), size}), arena);
    check_version(source, root["asset"]);
    check_required_extensions(source, root["extensionsRequired"], warn);
}

std::string uri_to_path(std::string_view uri) {
    std::string path;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        unsigned char code = uri[i];
        if (code == '%' && i + 2 < uri.size()) {
            const char* const end = uri.data() + i + 3;
            const bool is_escape = std::from_chars(end - 2, end, code, 16).ptr == end;
            code = is_escape ? code : '%';
            i += is_escape ? 2 : 0;
        }
        path += static_cast<char>(code);
    }
    return path;
}

}  // namespace sunlit::gltf
