#include "bench/micro/model_files.hpp"

#include <charconv>
#include <format>
#include <fstream>

#include "core/base/text.hpp"

namespace sunlit::bench {
namespace {

namespace fs = std::filesystem;

class Writer {
public:
    explicit Writer(const fs::path& file) : out_(file, std::ios::binary) {}

    Writer& text(std::string_view words) {
        out_ << words;
        return *this;
    }
    /// Each after a blank, with six decimals.
    template <std::size_t Size>
    Writer& numbers(const std::array<float, Size>& values,
                    std::chars_format style = std::chars_format::fixed) {
        std::array<char, 64> digits{' '};
        for (const float value : values) {
            text({digits.data(), std::to_chars(&digits[1], &digits.back(), value, style, 6).ptr});
        }
        return *this;
    }
    template <class... T>
    void bytes(const T&... values) {
        (text({reinterpret_cast<const char*>(&values), sizeof values}), ...);
    }
    template <class T>
    void array(const Buffer<T>& values) {
        text({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
    }

private:
    std::ofstream out_;
};

/// The vertices of the quad whose first triangle is `i`, counted from `base`.
std::array<std::uint32_t, 4> get_quad(const Mesh& mesh, std::size_t i, std::uint32_t base) {
    const auto& [a, b, c] = mesh.triangles[i];
    return {a + base, b + base, c + base, mesh.triangles[i + 1][2] + base};
}

void write_obj_vertices(const Mesh& mesh, Writer& out) {
    for (const Float3& position : mesh.positions) {
        out.text("v").numbers(position).text("\n");
    }
}

void write_plain_obj(const Mesh& mesh, const fs::path& file) {
    Writer out(file);
    write_obj_vertices(mesh, out);
    for (const auto& [a, b, c] : mesh.triangles) {
        out.text(std::format("f {} {} {}\n", a + 1, b + 1, c + 1));
    }
}

void write_quad_obj(const Mesh& mesh, const fs::path& file) {
    Writer out(file);
    write_obj_vertices(mesh, out);
    for (std::size_t i = 0; i < mesh.triangles.size(); i += 2) {
        out.text(
            std::format("f {}\n", join(get_quad(mesh, i, 1) | std::views::transform([](auto index) {
                                           return std::to_string(index);
                                       }) | std::ranges::to<std::vector>(),
                                       " ")));
    }
}

void write_full_obj(const Mesh& mesh, const fs::path& file) {
    Writer(fs::path(file).replace_filename("full.mtl"))
        .text("newmtl m0\nKd 1 0 0\nnewmtl m1\nKd 0 1 0\n");
    Writer out(file);
    write_obj_vertices(mesh, out.text("mtllib full.mtl\n"));
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
        out.text("vt").numbers(mesh.uvs[i]).text("\nvn").numbers(mesh.normals[i]).text("\n");
    }
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
        const auto& [a, b, c] = mesh.triangles[i];
        out.text(i % 1000 == 0 ? std::format("usemtl m{}\n", i / 1000 % 2) : "");
        out.text(std::format("f {0}/{0}/{0} {1}/{1}/{1} {2}/{2}/{2}\n", a + 1, b + 1, c + 1));
    }
}

std::string format_ply_header(const Mesh& mesh, std::string_view encoding, std::size_t faces) {
    return std::format(
        "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float "
        "z\n"
        "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        encoding, mesh.positions.size(), faces);
}

void write_ascii_ply(const Mesh& mesh, const fs::path& file) {
    Writer out(file);
    out.text(format_ply_header(mesh, "ascii", mesh.triangles.size()));
    for (const auto& [x, y, z] : mesh.positions) {
        out.text(std::format("{} {} {}\n", x, y, z));
    }
    for (const auto& [a, b, c] : mesh.triangles) {
        out.text(std::format("3 {} {} {}\n", a, b, c));
    }
}

void write_binary_ply(const Mesh& mesh, const fs::path& file) {
    Writer out(file);
    out.text(format_ply_header(mesh, "binary_little_endian", mesh.triangles.size()))
        .array(mesh.positions);
    for (const Triangle& triangle : mesh.triangles) {
        out.bytes('\3', triangle);
    }
}

/// Quads and triangles in turn, so that no face's offset in the file can be computed.
void write_mixed_ply(const Mesh& mesh, const fs::path& file) {
    Writer out(file);
    out.text(format_ply_header(mesh, "binary_little_endian", mesh.triangles.size() / 4 * 3))
        .array(mesh.positions);
    for (std::size_t i = 0; i + 4 <= mesh.triangles.size(); i += 4) {
        out.bytes('\4', get_quad(mesh, i, 0), '\3', mesh.triangles[i + 2], '\3',
                  mesh.triangles[i + 3]);
    }
}

void write_ascii_stl(const Mesh& mesh, const fs::path& file) {
    constexpr std::chars_format style = std::chars_format::scientific;
    Writer out(file);
    out.text("solid ground\n");
    for (const Triangle& triangle : mesh.triangles) {
        out.text("  facet normal")
            .numbers(mesh.normals[triangle[0]], style)
            .text("\n    outer loop\n");
        for (const std::uint32_t vertex : triangle) {
            out.text("      vertex").numbers(mesh.positions[vertex], style).text("\n");
        }
        out.text("    endloop\n  endfacet\n");
    }
    out.text("endsolid ground\n");
}

void write_binary_stl(const Mesh& mesh, const fs::path& file) {
    Writer out(file);
    out.bytes(std::array<char, 80>{}, static_cast<std::uint32_t>(mesh.triangles.size()));
    for (const auto& [a, b, c] : mesh.triangles) {
        out.bytes(mesh.normals[a], mesh.positions[a], mesh.positions[b], mesh.positions[c],
                  std::uint16_t{0});
    }
}

void write_xyz(const Mesh& mesh, const fs::path& file) {
    Writer out(file);
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
        out.numbers(mesh.positions[i]).text(std::format(" {} {} {}\n", i % 251, i % 241, i % 239));
    }
}

void write_comma_xyz(const Mesh& mesh, const fs::path& file) {
    Writer out(file);
    for (const auto& [x, y, z] : mesh.positions) {
        out.text(std::format("{},{},{}\n", x, y, z));
    }
}

void write_glb(const Mesh& mesh, const fs::path& file) {
    const auto vertex_bytes = static_cast<std::uint32_t>(mesh.positions.size() * sizeof(Float3));
    const auto data_bytes =
        static_cast<std::uint32_t>(vertex_bytes + mesh.triangles.size() * sizeof(Triangle));
    std::string json = std::format(
        R"({{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1}}]}}],
        "buffers": [{{"byteLength": {0}}}], "bufferViews": [{{"buffer": 0, "byteLength": {0}}}],
        "accessors": [{{"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": {1}}},
        {{"bufferView": 0, "byteOffset": {2}, "type": "SCALAR", "componentType": 5125,
        "count": {3}}}]}})",
        data_bytes, mesh.positions.size(), vertex_bytes, 3 * mesh.triangles.size());
    json.resize((json.size() + 3) / 4 * 4, ' ');
    const auto json_bytes = static_cast<std::uint32_t>(json.size());
    Writer out(file);
    out.text("glTF").bytes(std::uint32_t{2}, 28 + json_bytes + data_bytes, json_bytes);
    out.text("JSON").text(json).bytes(data_bytes, "BIN");
    out.array(mesh.positions);
    out.array(mesh.triangles);
}

}  // namespace

Mesh make_ground(std::size_t triangle_count) {
    const auto side =
        static_cast<std::uint32_t>(std::sqrt(static_cast<double>(triangle_count) / 2)) + 1;
    Mesh mesh;
    for (std::uint32_t i = 0; i < side * side; ++i) {
        const std::uint32_t row = i / side;
        const std::uint32_t column = i % side;
        const Float2 uv{float(column) / float(side), float(row) / float(side)};
        const double x = 40 * uv[0] - 20 + 0.001 * std::sin(i);
        const double z = 40 * uv[1] - 20 + 0.001 * std::cos(i);
        mesh.positions.push_back(to_float3({x, std::sin(x) + std::sin(z), z}));
        mesh.normals.push_back(to_float3(normalize({-std::cos(x), 1, -std::cos(z)})));
        mesh.uvs.push_back(uv);
        if (row + 1 < side && column + 1 < side) {
            mesh.triangles.push_back({i, i + side, i + side + 1});
            mesh.triangles.push_back({i, i + side + 1, i + 1});
        }
    }
    return mesh;
}

std::span<const ModelFormat> get_model_formats() {
    static constexpr std::array<ModelFormat, 11> formats{{{"plain.obj", write_plain_obj},
                                                          {"quads.obj", write_quad_obj},
                                                          {"full.obj", write_full_obj},
                                                          {"ascii.ply", write_ascii_ply},
                                                          {"binary.ply", write_binary_ply},
                                                          {"mixed.ply", write_mixed_ply},
                                                          {"ascii.stl", write_ascii_stl},
                                                          {"binary.stl", write_binary_stl},
                                                          {"colors.xyz", write_xyz},
                                                          {"commas.xyz", write_comma_xyz},
                                                          {"binary.glb", write_glb}}};
    return formats;
}

}  // namespace sunlit::bench
