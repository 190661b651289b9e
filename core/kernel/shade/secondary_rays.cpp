#include "core/kernel/shade/secondary_rays.hpp"

#include "core/kernel/march/lane_math.hpp"
#include "core/kernel/shade/material.hpp"
#include "core/kernel/shade/section.hpp"

namespace sunlit::kernel {
namespace {

/// A ray that has passed this many surfaces stops at the next.
constexpr int max_passed_surfaces = 48;

/// Traces a range of packets, in rounds: each finds the next surface of the rays that go on.
class SecondaryTracer {
public:
    static constexpr int max_packet_count = 1024 / width;

    SecondaryTracer(const FrameParameters& frame, const SecondaryRays& rays, GBuffer* gbuffer,
                    ColorPlanes& transmittance)
        : frame_(frame), rays_(rays), gbuffer_(gbuffer), transmittance_(transmittance) {}

    /// Returns the number of ray segments.
    int trace_packets(int first_packet, int packet_count) {
        first_offset_ = first_packet * width;
        for (int packet = 0; packet < packet_count; ++packet) {
            start_packet(packet);
        }
        int segment_count = 0;
        for (int round = 0;; ++round) {
            const int count = collect_rays(packet_count);
            if (count == 0) {
                return segment_count;
            }
            segment_count += count;
            trace_rays(*frame_.mesh, {WorkingSpace{}, segments_, count, hits_, nullptr,
                                      rays_.needs_shading_normals ? shading_normals_ : nullptr});
            const Hit* hits = hits_;
            for (int packet = 0; packet < packet_count; ++packet) {
                if (const int hit_count = std::popcount(pending_[packet]); hit_count != 0) {
                    resolve_packet(packet, hits, round == max_passed_surfaces);
                    hits += hit_count;
                }
            }
        }
    }

private:
    void start_packet(int packet) {
        const int offset = first_offset_ + packet * width;
        pending_[packet] = rays_.lanes[offset / width];
        Vector(Float3{1, 1, 1}).store(transmittance_, offset);
        if (gbuffer_ != nullptr) {
            select(Mask::from_bits(pending_[packet]), Float(infinity), Float(0))
                .store(gbuffer_->depth + offset);
        }
        KeptInterval interval{0, infinity};
        if (frame_.section.is_enabled && (rays_.is_from_camera || !frame_.section.casts_shadows)) {
            interval = clip_to_section(frame_.section, Vector::load(rays_.origin, offset),
                                       rays_.get_direction(offset));
        }
        interval.enter.store(t_min_ + packet * width);
        interval.exit.store(t_max_ + packet * width);
    }

    int collect_rays(int packet_count) {
        int count = 0;
        for (int packet = 0; packet < packet_count; ++packet) {
            for (const int lane : SetBits(pending_[packet])) {
                const int local = packet * width + lane;
                const int index = first_offset_ + local;
                segments_[count++] = {
                    {rays_.origin[0][index], rays_.origin[1][index], rays_.origin[2][index]},
                    rays_.direction[0] == nullptr
                        ? rays_.shared_direction
                        : Float3{rays_.direction[0][index], rays_.direction[1][index],
                                 rays_.direction[2][index]},
                    t_min_[local],
                    t_max_[local]};
            }
        }
        return count;
    }

    void resolve_packet(int packet, const Hit* hits, bool is_last_round) {
        const int offset = first_offset_ + packet * width;
        const HitPacket hit(
            hits, rays_.needs_shading_normals ? shading_normals_ + (hits - hits_) : nullptr,
            pending_[packet]);
        pending_[packet] = 0;
        const unsigned hit_lanes = hit.points.lanes;
        if (hit_lanes == 0) {
            return;
        }
        const MaterialView& materials = frame_.mesh->materials;
        const Vector direction = rays_.get_direction(offset);
        unsigned passing_lanes = 0;
        if (const unsigned clockwise_lanes = bits(dot(hit.normal, direction) > 0);
            rays_.is_from_camera && materials.has_single_sided) {
            passing_lanes = find_culled_lanes(*frame_.mesh, hit_lanes, clockwise_lanes,
                                              hit.points.instance, hit.points.triangle);
        }
        MaterialPacket material;
        if (rays_.needs_materials || materials.has_translucency) {
            material = materials.uniform != nullptr ? make_material_packet(*materials.uniform)
                                                    : evaluate_material(materials, hit.points);
        }
        Vector transmittance = Vector::load(transmittance_, offset);
        if (materials.has_translucency) {
            const Vector passed = min(compute_transmittance(material), Float3{1, 1, 1});
            const Mask is_dimmed = Mask::from_bits(hit_lanes & ~passing_lanes) &
                                   (1.0f - compute_channel_mean(passed) < rays_.min_opacity);
            transmittance = select(is_dimmed, product(transmittance, passed), transmittance);
            passing_lanes |= bits(is_dimmed);
        }
        pending_[packet] = is_last_round ? 0 : passing_lanes;
        step_past(hit.distance).store(t_min_ + packet * width);

        const Mask is_stopped = Mask::from_bits(hit_lanes & ~pending_[packet]);
        if (gbuffer_ == nullptr) {
            select(is_stopped, Float3{}, transmittance).store(transmittance_, offset);
            return;
        }
        transmittance.store(transmittance_, offset);
        const Float side = select(dot(hit.normal, direction) > 0, Float(-1), Float(1));
        const Vector normal = hit.normal * side;
        store_masked(is_stopped, hit.distance, gbuffer_->depth + offset);
        store_masked(is_stopped, fma(normal, hit.position_error, hit.position), gbuffer_->position,
                     offset);
        if (rays_.needs_shading_normals) {
            store_masked(is_stopped, hit.shading_normal * side, gbuffer_->shading_normal, offset);
        }
        store_masked(is_stopped, normal, gbuffer_->normal, offset);
        if (rays_.needs_materials) {
            store_material(material, is_stopped, *gbuffer_, offset);
        }
    }

    /// Consecutive hits, spread over the lanes of their rays.
    struct HitPacket {
        SurfacePoints points{};
        Float distance;
        Float position_error;
        Vector position;
        Vector normal;
        Vector shading_normal;

        /// `shading_normals` may be null.
        HitPacket(const Hit* hits, const Float3* shading_normals, unsigned lanes) {
            std::int32_t indices[2][width] = {};
            float scalars[4][width] = {};
            float vectors[3][3][width] = {};
            int index = -1;
            for (const int lane : SetBits(lanes)) {
                const Hit& hit = hits[++index];
                if (hit.distance == infinity) {
                    continue;
                }
                points.lanes |= 1U << lane;
                indices[0][lane] = hit.object;
                indices[1][lane] = hit.primitive;
                scalars[0][lane] = hit.barycentrics[0];
                scalars[1][lane] = hit.barycentrics[1];
                scalars[2][lane] = hit.distance;
                scalars[3][lane] = hit.position_error;
                for (int axis = 0; axis < 3; ++axis) {
                    vectors[0][axis][lane] = float(hit.position[axis]);
                    vectors[1][axis][lane] = hit.normal[axis];
                    vectors[2][axis][lane] =
                        shading_normals != nullptr ? shading_normals[index][axis] : 0;
                }
            }
            points.instance = Int::load(indices[0]);
            points.triangle = Int::load(indices[1]);
            points.b1 = Float::load(scalars[0]);
            points.b2 = Float::load(scalars[1]);
            distance = Float::load(scalars[2]);
            position_error = Float::load(scalars[3]);
            position = Vector::load(vectors[0], 0);
            normal = Vector::load(vectors[1], 0);
            shading_normal = Vector::load(vectors[2], 0);
        }
    };

    static constexpr int capacity = max_packet_count * width;

    const FrameParameters& frame_;
    const SecondaryRays& rays_;
    GBuffer* const gbuffer_;
    ColorPlanes& transmittance_;
    int first_offset_ = 0;
    std::uint16_t pending_[max_packet_count];
    float t_min_[capacity];
    float t_max_[capacity];
    Ray segments_[capacity];
    Hit hits_[capacity];
    Float3 shading_normals_[capacity];
};

}  // namespace

void trace_secondary_rays(const FrameParameters& frame, const SecondaryRays& rays, GBuffer* gbuffer,
                          ColorPlanes& transmittance, WorkCounters* counters) {
    SecondaryTracer tracer(frame, rays, gbuffer, transmittance);
    for (int first = 0; first < rays.packet_count; first += SecondaryTracer::max_packet_count) {
        const int count = tracer.trace_packets(
            first, std::min(SecondaryTracer::max_packet_count, rays.packet_count - first));
        if (counters != nullptr) {
            counters->shadow_rays += count;
        }
    }
}

}  // namespace sunlit::kernel
