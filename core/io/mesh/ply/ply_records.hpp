// Converting PLY records of any encoding to a mesh chunk.
#pragma once

#include <format>

#include "core/io/mesh/face_colors.hpp"
#include "core/io/mesh/mesh_chunks.hpp"
#include "core/io/mesh/ply/ply_header.hpp"
#include "core/io/mesh/ply/ply_splats.hpp"
#include "core/io/mesh/vertices.hpp"

namespace sunlit::ply {

/// Reads the records of one element. A `Cursor` has `double next(Scalar)` and `fail(cause)`.
class RecordReader {
public:
    RecordReader(const Header& header, const Element& element, MeshChunk& mesh_chunk)
        : element_(element),
          mesh_chunk_(mesh_chunk),
          vertex_count_(static_cast<double>(header.vertex_count)),
          has_normal_(element.has_all(nx, 3)),
          has_color_(element.has_all(red, 3) &&
                     (element.kind == Element::vertices || header.colored_faces)),
          has_uv_(element.has_all(u, 2)),
          has_splats_(element.has_splats()),
          has_point_attributes_(element.has(intensity) || element.has(classification)),
          has_texture_index_(element.has(texture_index) && !header.texture_files.empty()) {
        values_[intensity] = values_[classification] = std::nan("");
    }

    template <class Cursor>
    void read(Cursor& cursor) {
        for (const Property& property : element_.properties) {
            if (property.length_type) {
                read_list(cursor, property);
            } else if (property.role >= red && property.role <= blue) {
                color_[property.role - red] =
                    static_cast<float>(cursor.next(property.type) * property.scale + property.bias);
                if (property.bias != 0) {
                    color_[property.role - red] = clamp_splat_channel(color_[property.role - red]);
                }
            } else {
                values_[property.role] = cursor.next(property.type);
            }
        }
        if (element_.kind == Element::vertices) {
            add_vertex();
        } else if (element_.kind != Element::other) {
            add_surface();
        }
    }

private:
    template <class Cursor>
    void read_list(Cursor& cursor, const Property& property) {
        const double length = cursor.next(property.length_type.value());
        if (!is_integer_below(length, max_primitives)) {
            cursor.fail(std::format("a list cannot have {} entries", length));
        }
        const auto count = static_cast<std::size_t>(length);
        if (property.role == vertex_indices) {
            indices_.clear();
            for (std::size_t i = 0; i < count; ++i) {
                indices_.push_back(read_index(cursor, property.type));
            }
            return;
        }
        std::vector<float>& list = property.role == face_uvs ? face_uvs_ : ignored_;
        list.clear();
        for (std::size_t i = 0; i < count; ++i) {
            list.push_back(static_cast<float>(cursor.next(property.type)));
        }
    }

    template <class Cursor>
    std::uint32_t read_index(Cursor& cursor, Scalar type) const {
        const double index = cursor.next(type);
        if (is_integer_below(index, vertex_count_)) [[likely]] {
            return static_cast<std::uint32_t>(index);
        }
        if (element_.kind != Element::strips ||
            (index != -1 && index != get_normalization_scale(type))) {
            cursor.fail(
                std::format("index {} is out of range: there are {} vertices, counted from 0",
                            index, vertex_count_));
        }
        return no_index;
    }

    static bool is_integer_below(double value, double limit) {
        return value >= 0 && value < limit && static_cast<std::uint32_t>(value) == value;
    }

    void add_vertex() {
        mesh_chunk_.positions.emplace_back() = {values_[x], values_[y], values_[z]};
        if (has_splats_) {
            add_splat_shape({1 / (1 + std::exp(-values_[opacity])),
                             {values_[scale_0], values_[scale_1], values_[scale_2]},
                             {values_[rot_0], values_[rot_1], values_[rot_2], values_[rot_3]}},
                            mesh_chunk_);
        } else if (has_point_attributes_) {
            mesh_chunk_.point_attributes.push_back(
                {float(values_[intensity]), float(values_[classification])});
        }
        if (has_normal_ && !has_splats_) {
            mesh_chunk_.normals.emplace_back() = to_float3({values_[nx], values_[ny], values_[nz]});
        }
        if (has_color_) {
            mesh_chunk_.add_color(color_);
        }
        if (has_uv_) {
            mesh_chunk_.uvs.emplace_back() = {static_cast<float>(values_[u]),
                                              static_cast<float>(1 - values_[v])};
        }
    }

    void add_surface() {
        const std::size_t first = mesh_chunk_.triangles.size();
        if (element_.kind == Element::strips) {
            append_strips(indices_, mesh_chunk_.triangles);
        } else {
            append_fan(
                indices_.size(), [&](std::size_t i) { return indices_[i]; }, mesh_chunk_.triangles);
            mesh_chunk_.end_polygon(indices_.size());
            if (face_uvs_.size() == 2 * indices_.size() && !indices_.empty()) {
                add_face_uvs(first);
            }
        }
        if (has_color_ || has_texture_index_) {
            mesh_chunk_.material_indices.resize(first, no_index);
            mesh_chunk_.material_indices.resize(mesh_chunk_.triangles.size(), get_material_code());
        }
    }

    void add_face_uvs(std::size_t first_triangle) {
        const auto first_uv = static_cast<std::int64_t>(mesh_chunk_.uvs.size());
        for (std::size_t i = 0; i < face_uvs_.size(); i += 2) {
            mesh_chunk_.uvs.emplace_back() = {face_uvs_[i], 1 - face_uvs_[i + 1]};
        }
        mesh_chunk_.uv_indices.resize(first_triangle, Triangle{no_index, no_index, no_index});
        append_fan(
            indices_.size(), [&](std::int64_t i) { return encode_local_index(first_uv + i); },
            mesh_chunk_.uv_indices);
    }

    [[nodiscard]] std::uint32_t get_material_code() const {
        if (has_color_) {
            return encode_face_color(color_);
        }
        const double number = values_[texture_index];
        return is_integer_below(number, max_primitives) ? static_cast<std::uint32_t>(number)
                                                        : no_index;
    }

    const Element& element_;
    MeshChunk& mesh_chunk_;
    double vertex_count_;
    bool has_normal_;
    bool has_color_;
    bool has_uv_;
    bool has_splats_;
    bool has_point_attributes_;
    bool has_texture_index_;
    std::array<double, unused + 1> values_{};
    Float3 color_{};
    std::vector<std::uint32_t> indices_;
    std::vector<float> face_uvs_;
    std::vector<float> ignored_;
};

}  // namespace sunlit::ply
