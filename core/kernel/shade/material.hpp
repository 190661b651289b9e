// Evaluating materials at hits, and keeping the results in the G-buffer.
#pragma once

#include "core/abi/mesh_view.hpp"
#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// Points on triangles.
struct SurfacePoints {
    unsigned lanes;
    /// The index of the mesh instance, and of the triangle in its mesh.
    Int instance;
    Int triangle;
    /// Barycentric coordinates of the second and third vertices.
    Float b1;
    Float b2;
    /// The fraction of the triangle's area that a ray stands for.
    Float footprint = 0;
};

/// What a normal map needs to know of the triangles.
struct TangentFrame {
    /// From the first vertex to the second, and to the third.
    Vector edge[2];
    Mask is_back_facing;
    /// A unit vector, which the normal map replaces.
    Vector shading_normal;
};

/// A material at each of a packet's points; see Material.
struct MaterialPacket {
    Vector albedo = Float3{};
    Float specular = 0;
    Float roughness = 1;

    /// Whether any of the members below may differ from its default.
    bool is_extended = false;
    Float metallic = 0;
    Float occlusion = 1;
    Float opacity = 1;
    Float transmission = 0;
    /// 1 or 0.
    Float is_unlit = 0;
    Vector emission = Float3{};
};

SUNLIT_INLINE MaterialPacket make_material_packet(const MaterialSample& sample) {
    return {.albedo = to_vector(sample.albedo),
            .specular = sample.specular,
            .roughness = sample.roughness,
            .is_extended = sample.is_extended(),
            .metallic = sample.metallic,
            .is_unlit = sample.is_unlit ? 1.0f : 0.0f,
            .emission = to_vector(sample.emission)};
}

/// Normal maps are ignored if `tangent_frame` is null.
MaterialPacket evaluate_material(const MaterialView& materials, const SurfacePoints& points,
                                 TangentFrame* tangent_frame = nullptr);

/// The fraction of light that passes straight through, where the surface reflects `reflectance`.
SUNLIT_INLINE Vector compute_transmittance(const MaterialPacket& material, Float reflectance) {
    const Float absent = 1.0f - material.opacity;
    return fma(material.albedo,
               material.opacity * material.transmission * (1.0f - material.metallic) *
                   (1.0f - reflectance),
               {absent, absent, absent});
}

/// The same for light from any direction.
SUNLIT_INLINE Vector compute_transmittance(const MaterialPacket& material) {
    constexpr float mean_glass_reflectance = 0.05f;
    return compute_transmittance(material, mean_glass_reflectance);
}

SUNLIT_INLINE Float compute_channel_mean(const Vector& color) {
    return (color.x + color.y + color.z) * (1.0f / 3);
}

/// Of `lanes`, those that see a triangle from behind. `clockwise_lanes` are those that see its
/// transformed vertices in clockwise order.
unsigned find_back_facing_lanes(const MeshView& mesh, unsigned lanes, unsigned clockwise_lanes,
                                Int instance);

/// Of those, the ones whose material is single-sided.
unsigned find_culled_lanes(const MeshView& mesh, unsigned lanes, unsigned clockwise_lanes,
                           Int instance, Int triangle);

/// Stores the extended members of `material`, or marks `lanes` as having none.
SUNLIT_INLINE void store_extended_material(const MaterialPacket& material, Mask lanes,
                                           GBuffer& gbuffer, int offset) {
    std::uint16_t& extended_lanes = gbuffer.extended_lanes[offset / width];
    if (!material.is_extended) {
        extended_lanes &= ~bits(lanes);
        return;
    }
    extended_lanes |= bits(lanes);
    const auto store = [&](Float value, float* plane) {
        select(lanes, value, Float::load(plane + offset)).store(plane + offset);
    };
    store(material.metallic, gbuffer.metallic);
    store(material.occlusion, gbuffer.occlusion);
    store(material.opacity, gbuffer.opacity);
    store(material.transmission, gbuffer.transmission);
    store(material.is_unlit, gbuffer.is_unlit);
    store(material.emission.x, gbuffer.emission[0]);
    store(material.emission.y, gbuffer.emission[1]);
    store(material.emission.z, gbuffer.emission[2]);
}

/// Overwrites the material of `lanes`.
SUNLIT_INLINE void store_material(const MaterialPacket& material, Mask lanes, GBuffer& gbuffer,
                                  int offset) {
    select(lanes, material.albedo, Vector::load(gbuffer.albedo, offset))
        .store(gbuffer.albedo, offset);
    select(lanes, material.specular, Float::load(gbuffer.specular + offset))
        .store(gbuffer.specular + offset);
    select(lanes, material.roughness, Float::load(gbuffer.roughness + offset))
        .store(gbuffer.roughness + offset);
    store_extended_material(material, lanes, gbuffer, offset);
}

/// The material of `lanes`, with the frame's color override. Other lanes are black and opaque.
SUNLIT_INLINE MaterialPacket load_material(const Lighting& lighting, const GBuffer& gbuffer,
                                           int offset, Mask lanes) {
    MaterialPacket material;
    const auto load = [&](Mask mask, Float& value, const float* plane) {
        value = select(mask, Float::load(plane + offset), value);
    };
    material.albedo = select(
        lanes,
        lighting.has_color ? to_vector(lighting.color) : Vector::load(gbuffer.albedo, offset),
        material.albedo);
    load(lanes, material.specular, gbuffer.specular);
    load(lanes, material.roughness, gbuffer.roughness);
    const unsigned extended_lanes = gbuffer.extended_lanes[offset / width] & bits(lanes);
    if (extended_lanes != 0) [[unlikely]] {
        const Mask extended = Mask::from_bits(extended_lanes);
        material.is_extended = true;
        load(extended, material.opacity, gbuffer.opacity);
        load(extended, material.transmission, gbuffer.transmission);
        if (!lighting.has_color) {
            load(extended, material.metallic, gbuffer.metallic);
            load(extended, material.occlusion, gbuffer.occlusion);
            load(extended, material.is_unlit, gbuffer.is_unlit);
            material.emission =
                select(extended, Vector::load(gbuffer.emission, offset), material.emission);
        }
    }
    return material;
}

}  // namespace sunlit::kernel
