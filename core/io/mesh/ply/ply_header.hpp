// The layout that a PLY header declares.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/io/file/input_file.hpp"
#include "core/io/mesh/scalars.hpp"

namespace sunlit::ply {

/// The meaning of a property. The components of a vector are consecutive.
enum Role : std::uint8_t {
    x,
    y,
    z,
    nx,
    ny,
    nz,
    red,
    green,
    blue,
    u,
    v,
    intensity,
    classification,
    opacity,
    scale_0,
    scale_1,
    scale_2,
    rot_0,
    rot_1,
    rot_2,
    rot_3,
    packed_position,
    texture_index,
    vertex_indices,
    face_uvs,
    unused
};

struct Property {
    std::string name;
    Role role = unused;
    Scalar type = Scalar::f32;
    /// Set for a list.
    std::optional<Scalar> length_type;
    /// For a color: value x scale + bias is 1 for white, if the type defines it.
    double scale = 1;
    double bias = 0;
};

struct Element {
    enum Kind : std::uint8_t { vertices, faces, strips, other };

    std::string name;
    Kind kind = other;
    std::uint64_t count = 0;
    std::vector<Property> properties;

    [[nodiscard]] bool has(Role role) const;
    /// Whether it has `size` roles from `first` on.
    [[nodiscard]] bool has_all(Role first, int size) const;
    /// Whether its records are Gaussian splats.
    [[nodiscard]] bool has_splats() const;
    [[nodiscard]] bool has_lists() const;
    /// The bytes of a binary record if its lists are empty.
    [[nodiscard]] std::size_t get_min_record_size() const;
};

struct Header {
    enum Encoding : std::uint8_t { ascii, little_endian, big_endian };

    Encoding encoding = ascii;
    /// Only those with records and properties.
    std::vector<Element> elements;
    std::uint64_t vertex_count = 0;
    /// From MeshLab's "comment TextureFile" lines.
    std::vector<std::string> texture_files;
    std::uint64_t body_offset = 0;

    /// Whether face colors count: vertex colors and textures take precedence.
    bool colored_faces = false;
};

/// Throws Error, also if the file is too short to hold the declared records.
Header read_header(const InputFile& source);

}  // namespace sunlit::ply
