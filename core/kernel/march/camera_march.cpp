#include "core/kernel/march/camera_march.hpp"

#include <utility>

#include "core/kernel/march/ray_normals.hpp"
#include "core/kernel/shade/material.hpp"
#include "core/kernel/shade/section.hpp"

namespace sunlit::kernel {
namespace {

/// A tile crosses empty space as a few wide beams, then as narrow ones, and only then ray by ray.
constexpr int wide_beam = 16;
constexpr int narrow_beam = 4;
static_assert(tile_side % wide_beam == 0 && narrow_beam % packet_rows == 0 &&
              narrow_beam == packet_columns);

/// Beams do not repay their cost on an object that covers fewer rays.
constexpr int min_beam_ray_count = 512;

/// For each square block of `side` rays, the depth before which none of them hits anything.
struct BeamDepths {
    int side = tile_side;
    float depth[tile_rays / (narrow_beam * narrow_beam) + width] = {};

    [[nodiscard]] int get_column_count() const { return tile_side / side; }
    [[nodiscard]] Float get_depth(Float column, Float row) const {
        const float per_ray = 1.0f / float(side);
        return gather(depth, to_int(row * per_ray) * get_column_count() + to_int(column * per_ray));
    }
};

/// For each ray, the depths between which the section keeps the scene.
struct alignas(64) SectionDepths {
    float enter[tile_rays];
    /// No farther than the nearest hit so far.
    float exit[tile_rays];

    void compute(const SectionPlane& section, const TileRays& rays, const PacketList& packets,
                 const float* depth) {
        for (const int packet : packets) {
            const KeptInterval kept = clip_to_section(
                section, rays.get_origin(get_packet_columns(packet), get_packet_rows(packet)),
                rays.get_direction(get_packet_columns(packet), get_packet_rows(packet)));
            const Mask is_kept = kept.enter < infinity;
            select(is_kept, kept.enter, 0.0f).store(enter + packet * width);
            select(is_kept, min(kept.exit, Float::load(depth + packet * width)), 0.0f)
                .store(exit + packet * width);
        }
    }
};

class CameraMarch final : public RayTarget {
public:
    /// Unless `starts` is null, each ray has its origin at that depth.
    CameraMarch(const LocalSpace& space, const MarchedSurface& surface, const PacketList& packets,
                const float* starts)
        : space_(space), surface_(surface), packets_(packets), starts_(starts) {}

    /// Like `trace_rays` from the camera. Returns false, and writes nothing, if no ray can hit.
    bool find_hits(const TileRays& rays, RayRect rect, const float* far, float* depth) const {
        alignas(64) float near[tile_rays];
        if (surface_.is_analytic() || starts_ != nullptr ||
            packets_.size() * width < min_beam_ray_count) {
            for (const int packet : packets_) {
                Float(0.0f).store(near + packet * width);
            }
        } else if (!trace_beams(rays, rect, near)) {
            return false;
        }
        trace_rays(rays, near, far, depth);
        return true;
    }

    void trace_rays(const TileRays& rays, const float* near, const float* far,
                    float* depth) const override {
        alignas(64) float speeds[tile_rays];
        RayQueue queue;
        queue.spread = space_.pixel_spread;
        for (const int packet : packets_) {
            const int offset = packet * width;
            const Mask active = Float::load(near + offset) < Float::load(far + offset);
            Float speed = 1.0f;
            if (any(active)) {
                MarchPacket m;
                speed =
                    initialize_ray(m, rays, get_packet_columns(packet), get_packet_rows(packet));
                const Float start = get_start(offset) * speed;
                m.origin = fma(m.direction, start, m.origin);
                m.t = max(Float::load(near + offset) * speed - start, 0.0f);
                m.t_end = min(Float::load(far + offset) * speed - start, max_extent);
                m.width = fma(start, space_.pixel_spread, space_.pixel_width);
                m.ray_id = Int::iota() + offset;
                const Mask inside = space_.clip(m, 0.0f);
                queue.push(m, active & inside);
            }
            speed.store(speeds + offset);
            Float(infinity).store(depth + offset);
        }
        surface_.trace(queue, RayPurpose::camera, depth);
        for (const int packet : packets_) {
            const int offset = packet * width;
            // A camera inside a solid sees it at once, but shading needs some depth.
            const Float found =
                max(Float::load(depth + offset) / Float::load(speeds + offset) + get_start(offset),
                    1e-3f);
            select(found < Float::load(far + offset), found, infinity).store(depth + offset);
        }
    }

private:
    [[nodiscard]] SUNLIT_INLINE Float get_start(int offset) const {
        return starts_ != nullptr ? Float::load(starts_ + offset) : Float(0.0f);
    }

    /// Writes the depth before which each ray hits nothing. Returns whether any may hit.
    bool trace_beams(const TileRays& rays, RayRect rect, float* near) const {
        BeamDepths wide;
        BeamDepths narrow;
        if (!split_beams(rays, rect, BeamDepths{}, wide_beam, wide) ||
            !split_beams(rays, rect, wide, narrow_beam, narrow)) {
            return false;
        }
        for (const int packet : packets_) {
            const int block_row = packet / packets_across * packet_rows / narrow_beam;
            Float(narrow.depth[block_row * packets_across + packet % packets_across])
                .store(near + packet * width);
        }
        return true;
    }

    /// Continues the `parents` as beams of `side` rays. Returns whether any may touch the solid.
    bool split_beams(const TileRays& rays, RayRect rect, const BeamDepths& parents, int side,
                     BeamDepths& children) const {
        children.side = side;
        const int count = children.get_column_count() * children.get_column_count();
        const float middle = float(side - 1) / 2;
        // Reaches the corner rays, and a pixel more for the detail that depends on footprints.
        const float radius = (middle + 1) * get_diagonal_step(rays);
        float speeds[std::size(children.depth)];
        RayQueue queue;
        for (int offset = 0; offset < count; offset += width) {
            MarchPacket m;
            m.ray_id = min(Int::iota() + offset, count - 1);
            const Float block_row = floor(to_float(m.ray_id) / float(children.get_column_count()));
            const Float row = fma(block_row, float(side), middle);
            const Float column =
                fma(to_float(m.ray_id) - block_row * float(children.get_column_count()),
                    float(side), middle);
            const Float speed = initialize_ray(m, rays, column, row);
            const Float spread = rays.orthographic ? Float(0.0f) : radius / speed;
            m.t = parents.get_depth(column, row) * speed;
            m.width = rays.orthographic ? radius : 0.0f;
            const Mask inside =
                space_.clip(m, fma(space_.get_max_distance(m.origin), spread, m.width));
            const Mask in_rect = (column - middle <= float(rect.last_column)) &
                                 (column + middle >= float(rect.first_column)) &
                                 (row - middle <= float(rect.last_row)) &
                                 (row + middle >= float(rect.first_row));
            queue.push(m, inside & in_rect & RayQueue::get_valid_lanes(offset, count));
            queue.spread = std::max(queue.spread, reduce_max(spread));
            speed.store(speeds + offset);
        }
        std::fill_n(children.depth, count, infinity);
        surface_.advance_beams(queue, children.depth);
        bool touches = false;
        for (int i = 0; i < count; ++i) {
            children.depth[i] /= speeds[i];
            touches |= children.depth[i] < infinity;
        }
        return touches;
    }

    static float get_diagonal_step(const TileRays& rays) {
        const Vec3 right = to_vec3(rays.column_step);
        const Vec3 down = to_vec3(rays.row_step);
        return float(std::max(length(right + down), length(right - down)));
    }

    const LocalSpace& space_;
    const MarchedSurface& surface_;
    const PacketList& packets_;
    const float* starts_;
};

/// On a crest seen edge-on, a gradient may face just away from the camera. Reversed, it would point
/// into the solid, so it is only tilted.
Vector tilt_against(const Vector& normal, const Vector& direction) {
    const Float away = dot(normal, direction) / dot(direction, direction);
    return any(away > 0.0f) ? normalize(fma(direction, max(away, 0.0f) * -1.01f, normal)) : normal;
}

/// Turns the depths of one surface's hits into surfaces, a batch of packets at a time.
struct SurfaceWriter {
    const FrameParameters& frame;
    const MarchedObject& object;
    const MarchedSurface& surface;
    const LocalSpace& space;
    const TileRays& rays;
    const TileRays& local_rays;
    const float* depth;
    /// Null to use the gradient.
    const TileVectors* ray_normals;
    /// Null, or the depths at which rays cross the section plane.
    const float* section_depths;
    GBuffer& surfaces;

    void write_all(const PacketList& packets) const {
        int hit_packets[batch_size / width];
        std::size_t count = 0;
        for (const int& packet : packets) {
            if (any(Float::load(depth + packet * width) < infinity)) {
                hit_packets[count++] = packet;
            }
            if (count == std::size(hit_packets) || (count > 0 && &packet + 1 == packets.end())) {
                write_batch({hit_packets, std::exchange(count, 0)});
            }
        }
    }

    void write_batch(std::span<const int> packets) const {
        PointBatch points;
        MaterialSampleBatch samples;
        for (const int packet : packets) {
            add_points(packet, points, samples);
        }
        if (ray_normals == nullptr) {
            surface.compute_gradients(points, samples.shading_normal);
        }
        for (int offset = 0; offset < points.count; offset += width) {
            write_geometry(packets[offset / width], Float::load(points.footprint + offset), samples,
                           offset);
        }
        if (frame.needs_materials) {
            surface.evaluate_materials(points, samples);
            for (int offset = 0; offset < points.count; offset += width) {
                write_material(packets[offset / width] * width, samples, offset);
            }
        }
    }

    void add_points(int packet, PointBatch& points, MaterialSampleBatch& samples) const {
        const Float column = get_packet_columns(packet);
        const Float row = get_packet_rows(packet);
        const Float hit_depth = Float::load(depth + packet * width);
        // Lanes that missed borrow a depth, so that the field is only asked about finite points.
        const Float near = select(hit_depth < infinity, hit_depth, reduce_min(hit_depth));
        const Vector position =
            fma(local_rays.get_direction(column, row), near, local_rays.get_origin(column, row));
        position.store(points.position, points.count);
        space.get_footprint(position).store(points.footprint + points.count);
        if (ray_normals != nullptr) {
            face_against(Vector::load(*ray_normals, packet * width),
                         local_rays.get_direction(column, row))
                .store(samples.shading_normal, points.count);
        }
        points.count += width;
    }

    [[nodiscard]] Float3 get_local_section_normal() const {
        Vec3 normal;
        normal[frame.section.axis] = frame.section.sign;
        return to_float3(normalize(object.to_local.normal(normal)));
    }

    /// Also leaves the local normal in `samples` at unit length.
    void write_geometry(int packet, Float footprint, MaterialSampleBatch& samples,
                        int batch_offset) const {
        const int offset = packet * width;
        const Float hit_depth = Float::load(depth + offset);
        const Mask hit = hit_depth < infinity;
        const Float column = get_packet_columns(packet);
        const Float row = get_packet_rows(packet);

        Vector gradient = Vector::load(samples.shading_normal, batch_offset);
        if (section_depths != nullptr && !surface.is_sheet()) {
            // A ray that crosses the plane inside the solid hits the cap.
            const Float plane_depth = Float::load(section_depths + offset);
            gradient =
                select(hit_depth <= plane_depth, Vector(get_local_section_normal()), gradient);
        }
        const Float size = dot(gradient, gradient);
        const Vector outward = normalize(select((size > 1e-30f) & (size < infinity), gradient,
                                                local_rays.get_direction(column, row) * -1.0f));
        outward.store(samples.shading_normal, batch_offset);

        const Vector direction = rays.get_direction(column, row);
        const Vector scaled = space.normal_to_working(outward);
        const Float to_working = 1.0f / length(scaled);
        const Vector normal = surface.is_sheet() ? face_against(scaled * to_working, direction)
                                                 : tilt_against(scaled * to_working, direction);
        const Vector origin = rays.get_origin(column, row);
        const Float lift = fma(footprint * surface.get_clearance(), to_working,
                               compute_hit_error(origin, hit_depth));

        store_masked(hit, hit_depth, surfaces.depth + offset);
        store_masked(hit, fma(normal, lift, fma(direction, hit_depth, origin)), surfaces.position,
                     offset);
        store_masked(hit, normal, surfaces.normal, offset);
        if (frame.needs_ids) {
            select(hit, Int(object.id), Int::load(surfaces.id + offset))
                .store(surfaces.id + offset);
        }
    }

    void write_material(int offset, MaterialSampleBatch& samples, int batch_offset) const {
        if (object.material) {
            samples.set(batch_offset, to_vector(object.material->albedo), object.material->specular,
                        object.material->roughness);
        }
        const Mask hit = Float::load(depth + offset) < infinity;
        const Vector normal = Vector::load(surfaces.normal, offset);
        const Vector smooth =
            normalize(space.normal_to_working(Vector::load(samples.shading_normal, batch_offset)));
        store_masked(hit, ray_normals != nullptr ? normal : face_against(smooth, normal * -1.0f),
                     surfaces.shading_normal, offset);
        store_masked(hit, Vector::load(samples.albedo, batch_offset), surfaces.albedo, offset);
        store_masked(hit, Float::load(samples.specular + batch_offset), surfaces.specular + offset);
        store_masked(hit, Float::load(samples.roughness + batch_offset),
                     surfaces.roughness + offset);
        store_extended_material(
            object.material ? make_material_packet(*object.material) : MaterialPacket{}, hit,
            surfaces, offset);
    }
};

}  // namespace

void intersect_surface(const FrameParameters& frame, const MarchedObject& object,
                       const MarchedSurface& surface, const TileRays& rays, RayRect rect,
                       GBuffer& surfaces) {
    const LocalSpace space(object, frame.camera);
    const TileRays local_rays = space.tile_to_local(rays);
    const bool by_rays = frame.normals == Normals::rays;
    const PacketList packets(by_rays ? full_tile : rect);
    SectionDepths section;
    const float* const starts = frame.section.is_enabled ? section.enter : nullptr;
    if (starts != nullptr) {
        section.compute(frame.section, rays, packets, surfaces.depth);
    }
    const CameraMarch march(space, surface, packets, starts);
    alignas(64) float depth[tile_rays];
    if (!march.find_hits(local_rays, rect, starts != nullptr ? section.exit : surfaces.depth,
                         depth)) {
        return;
    }
    alignas(64) TileVectors normals;
    if (by_rays) {
        compute_ray_normals(march, local_rays, depth, normals);
    }
    SurfaceWriter{frame,  object,     surface, space,
                  rays,   local_rays, depth,   by_rays ? &normals : nullptr,
                  starts, surfaces}
        .write_all(packets);
}

}  // namespace sunlit::kernel
