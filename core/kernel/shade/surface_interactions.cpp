// From "which triangle" to a point, its normals and its material.
#include "core/kernel/shade/material.hpp"
#include "core/kernel/trace/hit_triangles.hpp"

namespace sunlit::kernel {
namespace {

struct TrianglePlanes {
    Vector anchor;
    Vector normal;
    Float twice_area;
    /// How far from this plane rounding can put the triangle that a shadow ray sees.
    Float error;

    TrianglePlanes() = default;
    SUNLIT_INLINE explicit TrianglePlanes(const TriangleVertices& vertex) : anchor(vertex[0]) {
        const Vector scaled = cross(vertex[1] - vertex[0], vertex[2] - vertex[0]);
        twice_area = sqrt(max(dot(scaled, scaled), 1e-37f));
        normal = scaled * (1.0f / twice_area);
        error = dot(abs(normal), abs(vertex[0]) + abs(vertex[1]) + abs(vertex[2])) * 0x1p-22f;
    }
};

struct LiftedHit {
    Vector position;
    Vector normal;
    /// Of the normal and the ray's direction.
    Float cosine;
    Mask is_clockwise;
};

/// Depth is only as exact as the camera is near, so the hit is put back on its plane, and then
/// lifted by no more than the error that remains.
SUNLIT_INLINE LiftedHit compute_hit_point(const TileRays& rays, int packet, Float depth,
                                          const TrianglePlanes& planes) {
    const Vector direction =
        rays.get_direction(get_packet_columns(packet), get_packet_rows(packet));
    const Vector point =
        fma(direction, depth, rays.get_origin(get_packet_columns(packet), get_packet_rows(packet)));
    const Float cosine = dot(planes.normal, direction);
    const Vector normal = planes.normal * select(cosine > 0, Float(-1), Float(1));
    const Vector size = abs(point);
    const Float lift = fma(size.x + size.y + size.z + 1, 0x1p-21f, planes.error);
    return {fma(normal, lift + dot(normal, planes.anchor - point), point), normal, abs(cosine),
            cosine > 0};
}

/// Blends the vertex normals. Near the edge of the sunlight it also raises the hit onto the curved
/// surface that they imply, or each facet would shadow the next (Hanika, "Hacking the shadow
/// terminator", 2021).
SUNLIT_INLINE Vector interpolate_normal(const HitTriangles<true>& triangles,
                                        const Float (&weight)[3], const Float3& sun_direction,
                                        LiftedHit& hit) {
    Vector blend = hit.normal * 0x1p-10f;
    Float bulge = 0;
    for (int k = 0; k < 3; ++k) {
        Vector normal = triangles.get_normal(k);
        normal = normal * select(dot(normal, hit.normal) < 0, Float(-1), Float(1));
        blend = fma(normal, weight[k], blend);
        bulge = fma(max(dot(triangles.vertex[k] - hit.position, normal), 0), weight[k], bulge);
    }
    const Vector normal = normalize(blend);
    const Float near_terminator = clamp(fma(dot(hit.normal, Vector(sun_direction)), -5, 2), 0, 1);
    hit.position = fma(hit.normal, bulge * near_terminator, hit.position);
    return normal;
}

void compute_flat_interactions(const FrameParameters& frame, const TileRays rays,
                               const TriangleHits& hits, GBuffer& gbuffer) {
    const MeshView mesh = *frame.mesh;
    const bool needs_normals = frame.needs_normals;
    const Float3 sun = frame.lighting.sun_direction;
    TrianglePlanes planes;
    HitKeys plane_keys;
    for (int packet = 0; packet < tile_packets; ++packet) {
        const int offset = packet * width;
        const Float depth = Float::load(gbuffer.depth + offset);
        const unsigned lanes = bits(is_hit(depth));
        if (lanes == 0) {
            Float(0).store(gbuffer.sunlight + offset);
            continue;
        }
        // Floors and walls fill packet after packet with one triangle.
        if ((lanes & ~bits(plane_keys.match(hits, offset))) != 0) {
            planes = TrianglePlanes(HitTriangles<false>(mesh, hits, offset, lanes).vertex);
            plane_keys = HitKeys(hits, offset, is_hit(depth));
        }
        const LiftedHit hit = compute_hit_point(rays, packet, depth, planes);
        hit.position.store(gbuffer.position, offset);
        if (needs_normals) {
            gbuffer.clockwise_lanes[packet] = bits(hit.is_clockwise);
            hit.normal.store(gbuffer.normal, offset);
        } else {
            compute_sun_cosine(hit.normal, is_hit(depth), sun).store(gbuffer.sunlight + offset);
        }
    }
}

void compute_material_interactions(const FrameParameters& frame, const TileRays rays,
                                   const TriangleHits& hits, GBuffer& gbuffer) {
    const MeshView& mesh = *frame.mesh;
    for (int packet = 0; packet < tile_packets; ++packet) {
        const int offset = packet * width;
        const Float depth = Float::load(gbuffer.depth + offset);
        const unsigned lanes = bits(is_hit(depth));
        if (lanes == 0) {
            continue;
        }
        const HitTriangles<true> triangles(mesh, hits, offset, lanes);
        const TrianglePlanes planes(triangles.vertex);
        LiftedHit hit = compute_hit_point(rays, packet, depth, planes);

        const Vector from_anchor = hit.position - planes.anchor;
        const auto compute_weight = [&](const Vector& a, const Vector& b) {
            return clamp(dot(cross(a, b), planes.normal) / planes.twice_area, 0, 1);
        };
        const Float b1 = compute_weight(from_anchor, triangles.vertex[2] - planes.anchor);
        const Float b2 =
            min(compute_weight(triangles.vertex[1] - planes.anchor, from_anchor), 1.0f - b1);
        const Float weight[3] = {1.0f - b1 - b2, b1, b2};

        TangentFrame tangent_frame{
            {triangles.vertex[1] - planes.anchor, triangles.vertex[2] - planes.anchor},
            hit.is_clockwise,
            interpolate_normal(triangles, weight, frame.lighting.sun_direction, hit)};
        hit.position.store(gbuffer.position, offset);
        hit.normal.store(gbuffer.normal, offset);
        gbuffer.clockwise_lanes[packet] = bits(hit.is_clockwise);
        if (mesh.materials.uniform != nullptr) {
            store_material(make_material_packet(*mesh.materials.uniform), is_hit(depth), gbuffer,
                           offset);
        } else {
            const auto [instance, triangle] = identify_hits(mesh, hits, offset, lanes);
            if (mesh.materials.has_mirrored) {
                tangent_frame.is_back_facing = Mask::from_bits(
                    find_back_facing_lanes(mesh, lanes, bits(hit.is_clockwise), instance));
            }
            const Float side = rays.get_footprint(depth);
            const Float footprint = side * side / (planes.twice_area * max(hit.cosine, 0.02f));
            store_material(
                evaluate_material(mesh.materials, {lanes, instance, triangle, b1, b2, footprint},
                                  &tangent_frame),
                is_hit(depth), gbuffer, offset);
        }
        tangent_frame.shading_normal.store(gbuffer.shading_normal, offset);
    }
}

}  // namespace

void compute_surface_interactions(const FrameParameters& frame, const TileRays& rays,
                                  const TriangleHits& hits, GBuffer& gbuffer) {
    if (frame.needs_materials) {
        compute_material_interactions(frame, rays, hits, gbuffer);
    } else {
        compute_flat_interactions(frame, rays, hits, gbuffer);
    }
    for (int offset = 0; frame.needs_ids && offset < tile_rays; offset += width) {
        const TriangleIds ids = identify_hits(*frame.mesh, hits, offset,
                                              bits(is_hit(Float::load(gbuffer.depth + offset))));
        ids.instance.store(gbuffer.id + offset);
        ids.triangle.store(gbuffer.triangle + offset);
    }
}

}  // namespace sunlit::kernel
