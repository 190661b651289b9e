// Binary STL, and its distinction from ASCII STL. Facet normals are ignored, since they are often
// wrong.
#include <format>

#include "core/io/mesh/scalars.hpp"
#include "core/io/mesh/stl/stl_ascii.hpp"
#include "core/io/mesh/text_chunks.hpp"
#include "core/io/mesh/vertex_welding.hpp"
#include "core/io/mesh/vertices.hpp"

namespace sunlit {
namespace {

constexpr std::size_t stl_count_offset = 80;
constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_record_bytes = 50;

std::uint64_t read_declared_facet_count(const InputFile& source) {
    std::string bytes = source.excerpt(stl_count_offset, 4);
    bytes.resize(4);
    return load_scalar<std::uint32_t>(bytes.data());
}

/// A binary file may start with "solid" too, but the top byte of its count is no text.
bool is_ascii_stl(const InputFile& source) {
    const std::string head =
        source.excerpt(0, std::min<std::uint64_t>(find_text_end(source), 1024));
    return std::none_of(head.begin(), head.end(), [](unsigned char c) { return c < '\t'; }) &&
           source.size() != stl_header_bytes + read_declared_facet_count(source) * stl_record_bytes;
}

std::uint64_t count_binary_facets(const InputFile& source, const WarningHandler& warn) {
    if (source.size() < stl_header_bytes) {
        source.fail_at_byte(source.size(), "the file is truncated within its header");
    }
    const std::uint64_t declared_count = read_declared_facet_count(source);
    const std::uint64_t body = source.size() - stl_header_bytes;
    const std::uint64_t stored_count = body / stl_record_bytes;
    if (declared_count > stored_count || (declared_count == 0 && body % stl_record_bytes != 0)) {
        source.fail_at_byte(
            source.size(),
            std::format(
                "the file is truncated, or no STL: its header counts {} triangles, and it holds {}",
                declared_count, stored_count));
    }
    if (declared_count == stored_count) {
        return stored_count;
    }
    // Writers that stream do not update the count; complete records indicate this.
    const std::uint64_t count = body % stl_record_bytes == 0 ? stored_count : declared_count;
    warn(source.message(
        std::format("the header's triangle count is {}, but there is room for {}; reading {}",
                    declared_count, stored_count, count)));
    return count;
}

/// The color of a facet's 16-bit attribute, which has 5 bits for each channel.
Color decode_facet_color(unsigned attribute, bool is_red_lowest) {
    const auto get_channel = [&](int shift) {
        return srgb_to_linear(static_cast<float>(attribute >> shift & 31) / 31);
    };
    return {get_channel(is_red_lowest ? 0 : 10), get_channel(5),
            get_channel(is_red_lowest ? 10 : 0)};
}

/// Materialise Magics writes "COLOR=" and a default color in the header, and clears bit 15 of a
/// facet that has its own. VisCAM has no header mark and sets that bit; since other exporters leave
/// a constant or garbage there, its colors count only if they vary and every one is marked.
void add_facet_colors(const InputFile& source, const Buffer<std::uint16_t>& attributes,
                      Mesh& mesh) {
    constexpr std::uint16_t flag = 0x8000;
    const std::string header = source.excerpt(0, stl_count_offset);
    const std::size_t mark = header.find("COLOR=");
    const bool is_magics = mark <= header.size() - 9;
    const bool is_constant =
        std::ranges::adjacent_find(attributes, std::not_equal_to()) == attributes.end();
    if (!is_magics && (is_constant || std::ranges::any_of(attributes, [](unsigned a) {
                           return a != 0 && a < flag;
                       }))) {
        return;
    }
    // Exporters that write only the header's color leave every attribute 0.
    const bool has_facet_colors = !is_constant || (attributes[0] != 0 && attributes[0] < flag);
    if (is_magics) {
        const auto get_channel = [&](int i) {
            return srgb_to_linear(static_cast<float>(std::uint8_t(header[mark + 6 + i])) / 255);
        };
        if (const Color color{get_channel(0), get_channel(1), get_channel(2)}; color != Color{}) {
            mesh.materials.push_back({.color = color});
        }
    }
    if (!has_facet_colors) {
        return;
    }
    const std::uint32_t default_index = mesh.materials.empty() ? no_index : 0;
    std::vector<std::uint32_t> indices(flag, no_index);
    mesh.material_indices.resize(attributes.size());
    std::ranges::transform(attributes, mesh.material_indices.begin(), [&](unsigned attribute) {
        if ((attribute >= flag) == is_magics) {
            return default_index;
        }
        std::uint32_t& index = indices[attribute % flag];
        if (index == no_index) {
            index = mesh.materials.size();
            mesh.materials.push_back({.color = decode_facet_color(attribute, is_magics)});
        }
        return index;
    });
}

Mesh read_binary_stl(const InputFile& source, const ReadOptions& options) {
    const std::uint64_t facet_count = count_binary_facets(source, options.warn);
    check_count(source, facet_count, "triangles");
    Mesh mesh;
    // The pages beyond the distinct vertices are never touched.
    mesh.positions.reserve(3 * facet_count);
    Buffer<std::uint16_t> attributes(facet_count);
    const auto read_block = [&](std::size_t first, std::size_t count, Float3* vertices) {
        constexpr std::size_t records_per_read = 2048;
        Buffer<char> scratch;
        for (std::size_t start = 0; start < count; start += records_per_read) {
            const std::size_t end = std::min(count, start + records_per_read);
            const char* record = source.read(stl_header_bytes + (first + start) * stl_record_bytes,
                                             (end - start) * stl_record_bytes, scratch);
            for (std::size_t i = start; i < end; ++i, record += stl_record_bytes) {
                std::memcpy(vertices + 3 * i, record + sizeof(Float3), 3 * sizeof(Float3));
                attributes[first + i] = load_scalar<std::uint16_t>(record + 4 * sizeof(Float3));
            }
        }
    };
    append_welded_triangles(facet_count, read_block, mesh);
    if (facet_count != 0) {
        add_facet_colors(source, attributes, mesh);
    }
    return mesh;
}

}  // namespace

Scene read_stl(const InputFile& source, const ReadOptions& options) {
    Mesh mesh =
        is_ascii_stl(source) ? read_ascii_stl(source, options) : read_binary_stl(source, options);
    check_count(source, mesh.positions.size(), "vertices");
    finish_mesh(mesh, source, options.warn);
    return scene_of(std::move(mesh), Up::z);
}

}  // namespace sunlit
