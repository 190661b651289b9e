#include "core/kernel/shade/material.hpp"

#include <algorithm>
#include <cstring>

#include "core/kernel/shade/hit_filter.hpp"
#include "core/kernel/shade/texture.hpp"

namespace sunlit::kernel {
namespace {

/// Texture coordinates over a triangle in each lane.
struct TriangleUvs {
    /// At the first vertex, then the differences to the second and third.
    Float u[3];
    Float v[3];
};

/// The materials and vertex attributes of a packet's triangles.
class TriangleAttributes {
public:
    TriangleAttributes(const MaterialView& materials, const SurfacePoints& points)
        : points_(points) {
        for (const int lane : SetBits(points.lanes)) {
            const InstanceRecord& instance = materials.instances[points.instance[lane]];
            const std::uint32_t triangle = points.triangle[lane];
            const MaterialRecord& record = instance.get_material(triangle);
            records_[lane] = &record;
            if (instance.colors != nullptr) {
                color_lanes_ |= 1U << lane;
                for (int k = 0; k < 3; ++k) {
                    std::memcpy(&colors_[k][lane],
                                &instance.colors[instance.triangles[triangle][k]], sizeof(Rgba8));
                }
            }
            if (record.color.levels != nullptr || record.maps != nullptr) {
                fetch_uvs(0, lane, instance.uvs, instance.uv_indices + triangle);
                fetch_uvs(1, lane, instance.secondary_uvs, instance.triangles + triangle);
            }
        }
    }

    /// Calls `visit(record, lanes)` for each distinct material.
    template <class Visit>
    SUNLIT_INLINE void for_each_material(const Visit& visit) const {
        for (unsigned remaining = points_.lanes; remaining != 0;) {
            const MaterialRecord* const record = records_[std::countr_zero(remaining)];
            unsigned lanes = 0;
            for (int lane = 0; lane < width; ++lane) {
                lanes |= unsigned{records_[lane] == record} << lane;
            }
            remaining &= ~lanes;
            visit(*record, lanes);
        }
    }

    /// White where the mesh has no vertex colors.
    [[nodiscard]] Rgba interpolate_color() const {
        const Rgba white{Float3{1, 1, 1}, 1};
        if (color_lanes_ == 0) {
            return white;
        }
        const Float weights[] = {1.0f - points_.b1 - points_.b2, points_.b1, points_.b2};
        Rgba sum{Float3{}, 0};
        for (int k = 0; k < 3; ++k) {
            const Rgba vertex = unpack_rgba8(Int::load(colors_[k]));
            sum = {fma(decode_srgb(vertex.color), weights[k], sum.color),
                   fma(vertex.alpha, weights[k], sum.alpha)};
        }
        const Mask has_color = Mask::from_bits(color_lanes_);
        return {select(has_color, max(sum.color, Float3{}), white.color),
                select(has_color, sum.alpha, white.alpha)};
    }

    /// The lanes whose triangles have the coordinates that `mapping` needs.
    [[nodiscard]] Mask get_mapped_lanes(const UvMapping& mapping) const {
        return Mask::from_bits(uv_lanes_[0] | (mapping.uses_secondary_uvs ? uv_lanes_[1] : 0));
    }

    [[nodiscard]] SUNLIT_INLINE TriangleUvs map_uvs(const UvMapping& mapping) const {
        const Mask is_secondary = Mask::from_bits(mapping.uses_secondary_uvs ? uv_lanes_[1] : 0);
        const auto load = [&](int k, int axis) {
            return select(is_secondary, Float::load(uvs_[1][k][axis]),
                          Float::load(uvs_[0][k][axis]));
        };
        TriangleUvs mapped;
        for (int k = 0; k < 3; ++k) {
            const Float u = k == 0 ? load(0, 0) : load(k, 0) - load(0, 0);
            const Float v = k == 0 ? load(0, 1) : load(k, 1) - load(0, 1);
            const Float2 offset = k == 0 ? mapping.offset : Float2{};
            mapped.u[k] = fma(u, mapping.u_axis[0], fma(v, mapping.v_axis[0], offset[0]));
            mapped.v[k] = fma(u, mapping.u_axis[1], fma(v, mapping.v_axis[1], offset[1]));
        }
        return mapped;
    }

    /// White where there is no texture, or the triangle has no texture coordinates.
    [[nodiscard]] Rgba sample(const TextureRecord& texture, Float footprint) const {
        const Rgba white{Float3{1, 1, 1}, 1};
        if (texture.levels == nullptr) {
            return white;
        }
        const auto [u, v] = map_uvs(texture.mapping);
        const Rgba texel =
            sample_texture(texture, fma(u[1], points_.b1, fma(u[2], points_.b2, u[0])),
                           fma(v[1], points_.b1, fma(v[2], points_.b2, v[0])),
                           abs(u[1] * v[2] - v[1] * u[2]) * 0.5f * footprint);
        const Mask is_mapped = get_mapped_lanes(texture.mapping);
        return {select(is_mapped, texel.color, white.color),
                select(is_mapped, texel.alpha, white.alpha)};
    }

private:
    SUNLIT_INLINE void fetch_uvs(int set, int lane, const Float2* uvs, const Triangle* indices) {
        if (uvs == nullptr || std::ranges::max(*indices) == no_index) {
            return;
        }
        uv_lanes_[set] |= 1U << lane;
        for (int k = 0; k < 3; ++k) {
            uvs_[set][k][0][lane] = uvs[(*indices)[k]][0];
            uvs_[set][k][1][lane] = uvs[(*indices)[k]][1];
        }
    }

    const SurfacePoints& points_;
    const MaterialRecord* records_[width] = {};
    unsigned color_lanes_ = 0;
    unsigned uv_lanes_[2] = {};
    std::int32_t colors_[3][width] = {};
    /// By set, vertex and axis.
    float uvs_[2][3][2][width] = {};
};

SUNLIT_INLINE Float get_channel(const Rgba& texel, const TextureRecord& texture) {
    const Float channels[] = {texel.color.x, texel.color.y, texel.color.z, texel.alpha};
    return channels[texture.channel];
}

/// Alpha is not mipmapped: shading must agree with traversal, and masks would erode with distance.
Float evaluate_opacity(const MaterialRecord& record, const TriangleAttributes& attributes,
                       Float vertex_alpha) {
    Float alpha = record.opacity;
    if (record.uses_alpha) {
        alpha = alpha * vertex_alpha * attributes.sample(record.color, 0).alpha;
    }
    if (record.maps != nullptr) {
        alpha =
            alpha * get_channel(attributes.sample(record.maps->opacity, 0), record.maps->opacity);
    }
    // Interpolation can round an alpha of 1 to just below a cutoff of 1.
    return record.alpha_cutoff > 0
               ? select(alpha >= record.alpha_cutoff * (1 - 0x1p-16f), Float(1), Float(0))
               : clamp(alpha, 0, 1);
}

void apply_normal_map(const MapRecords& maps, const TriangleAttributes& attributes, Float footprint,
                      Mask lanes, TangentFrame& frame) {
    const auto [u, v] = attributes.map_uvs(maps.normal.mapping);
    const Float determinant = u[1] * v[2] - v[1] * u[2];
    // The back of a face has the opposite normal of its front.
    const Float sign = select(determinant < 0, Float(-1), Float(1)) *
                       select(frame.is_back_facing, Float(-1), Float(1));
    const Vector normal = frame.shading_normal;
    const Vector image_right = (frame.edge[0] * v[2] - frame.edge[1] * v[1]) * sign;
    const Vector image_up = (frame.edge[0] * u[2] - frame.edge[1] * u[1]) * sign;
    const Vector tangent = normalize(fma(normal, -dot(normal, image_right), image_right));
    Vector bitangent = cross(normal, tangent);
    bitangent = bitangent * select(dot(bitangent, image_up) < 0, Float(-1), Float(1));

    const Vector texel =
        fma(attributes.sample(maps.normal, footprint).color, 2, Float3{-1, -1, -1});
    const Vector perturbed = normalize(fma(fma(tangent, texel.x, bitangent * texel.y),
                                           maps.normal_scale, normal * max(texel.z, 0.01f)));
    const Mask is_valid = lanes & attributes.get_mapped_lanes(maps.normal.mapping) &
                          (abs(determinant) > 0) & (dot(perturbed, perturbed) > 0.5f);
    frame.shading_normal = select(is_valid, perturbed, normal);
}

void apply_maps(const MapRecords& maps, const TriangleAttributes& attributes, Float footprint,
                MaterialPacket& material) {
    // glTF packs roughness, metalness and often occlusion into one texture.
    const Rgba packed = attributes.sample(maps.roughness, footprint);
    const auto sample_scalar = [&](const TextureRecord& texture) {
        const bool is_packed = texture.levels == maps.roughness.levels &&
                               texture.mapping == maps.roughness.mapping &&
                               texture.wrap == maps.roughness.wrap;
        return get_channel(is_packed ? packed : attributes.sample(texture, footprint), texture);
    };
    material.roughness = material.roughness * sample_scalar(maps.roughness);
    material.metallic = material.metallic * sample_scalar(maps.metallic);
    material.transmission = material.transmission * sample_scalar(maps.transmission);
    material.occlusion = fma(sample_scalar(maps.occlusion) - 1, maps.occlusion_strength, 1);
    material.emission =
        product(material.emission, attributes.sample(maps.emission, footprint).color);
}

SUNLIT_INLINE void merge_materials(Mask lanes, const MaterialPacket& source,
                                   MaterialPacket& target) {
    target.albedo = select(lanes, source.albedo, target.albedo);
    target.specular = select(lanes, source.specular, target.specular);
    target.roughness = select(lanes, source.roughness, target.roughness);
    if (source.is_extended) {
        target.is_extended = true;
        target.metallic = select(lanes, source.metallic, target.metallic);
        target.occlusion = select(lanes, source.occlusion, target.occlusion);
        target.opacity = select(lanes, source.opacity, target.opacity);
        target.transmission = select(lanes, source.transmission, target.transmission);
        target.is_unlit = select(lanes, source.is_unlit, target.is_unlit);
        target.emission = select(lanes, source.emission, target.emission);
    }
}

}  // namespace

MaterialPacket evaluate_material(const MaterialView& materials, const SurfacePoints& points,
                                 TangentFrame* tangent_frame) {
    const TriangleAttributes attributes(materials, points);
    const Rgba vertex_color = attributes.interpolate_color();
    MaterialPacket result;
    attributes.for_each_material([&](const MaterialRecord& record, unsigned lanes) {
        MaterialPacket material = make_material_packet(record.base);
        material.albedo = product(material.albedo, vertex_color.color);
        if (record.color.levels != nullptr) {
            material.albedo =
                product(material.albedo, attributes.sample(record.color, points.footprint).color);
        }
        if (!record.is_opaque) {
            material.is_extended = true;
            material.opacity = evaluate_opacity(record, attributes, vertex_color.alpha);
            material.transmission = record.transmission;
        }
        if (record.maps != nullptr) {
            material.is_extended = true;
            apply_maps(*record.maps, attributes, points.footprint, material);
            if (tangent_frame != nullptr && record.maps->normal.levels != nullptr) {
                apply_normal_map(*record.maps, attributes, points.footprint, Mask::from_bits(lanes),
                                 *tangent_frame);
            }
        }
        merge_materials(Mask::from_bits(lanes), material, result);
    });
    return result;
}

unsigned filter_hits(const MaterialView& materials, unsigned lanes, Int instance, Int triangle,
                     Float b1, Float b2) {
    SurfacePoints points{0, instance, triangle, b1, b2};
    for (const int lane : SetBits(lanes)) {
        const bool is_opaque =
            materials.instances[instance[lane]].get_material(triangle[lane]).is_opaque;
        points.lanes |= unsigned{!is_opaque} << lane;
    }
    if (points.lanes == 0) {
        return lanes;
    }
    const TriangleAttributes attributes(materials, points);
    const Float vertex_alpha = attributes.interpolate_color().alpha;
    attributes.for_each_material([&](const MaterialRecord& record, unsigned material_lanes) {
        MaterialPacket material = make_material_packet(record.base);
        material.opacity = evaluate_opacity(record, attributes, vertex_alpha);
        material.transmission = record.transmission;
        if (record.transmission > 0 && record.maps != nullptr) {
            apply_maps(*record.maps, attributes, 0, material);
        }
        material.albedo = min(material.albedo, Float3{1, 1, 1});
        const Float opacity = 1.0f - compute_channel_mean(compute_transmittance(material));
        lanes &= ~(material_lanes & bits(opacity < materials.min_opacity));
    });
    return lanes;
}

unsigned find_back_facing_lanes(const MeshView& mesh, unsigned lanes, unsigned clockwise_lanes,
                                Int instance) {
    for (const int lane : SetBits(mesh.materials.has_mirrored ? lanes : 0)) {
        clockwise_lanes ^= unsigned{mesh.geometries[instance[lane]].is_mirrored} << lane;
    }
    return lanes & clockwise_lanes;
}

unsigned find_culled_lanes(const MeshView& mesh, unsigned lanes, unsigned clockwise_lanes,
                           Int instance, Int triangle) {
    unsigned culled_lanes = 0;
    for (const int lane : SetBits(find_back_facing_lanes(mesh, lanes, clockwise_lanes, instance))) {
        const InstanceRecord& record = mesh.materials.instances[instance[lane]];
        culled_lanes |= unsigned{record.get_material(triangle[lane]).is_single_sided} << lane;
    }
    return culled_lanes;
}

}  // namespace sunlit::kernel
