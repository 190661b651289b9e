#include "core/kernel/march/shadow_march.hpp"

#include "core/kernel/shade/section.hpp"

namespace sunlit::kernel {
namespace {

/// Beams do not repay their cost on fewer rays.
constexpr int min_shadow_beam_ray_count = 128;

/// Each packet of shadow rays as one beam. The beams run backward, from the light toward the
/// surface, so where one stops is as far as its rays need to look.
class ShadowBeams {
public:
    explicit ShadowBeams(int packet_count) : packet_count_(packet_count) {
        for (int offset = 0; offset < packet_count; offset += width) {
            Vector(Float3{}).store(origin_, offset);
            Float(0.0f).store(radius_ + offset);
            Float(0.0f).store(length_ + offset);
        }
    }

    /// Adds the beam around these lanes, which must have been clipped.
    void add(int packet, const MarchPacket& m, Mask lanes) {
        const int lane = std::countr_zero(bits(lanes));
        const Vector first_origin(m.origin.x[lane], m.origin.y[lane], m.origin.z[lane]);
        // Only the offset across the beam widens it.
        const Float axial = dot(m.origin - first_origin, m.direction);
        const Vector lateral = m.origin - first_origin - m.direction * axial;
        const auto get_midpoint = [&](Float x) {
            const Float values = select(lanes, x, 0.0f);
            return (reduce_min(values) + reduce_max(values)) / 2;
        };
        const Vector center(get_midpoint(lateral.x), get_midpoint(lateral.y),
                            get_midpoint(lateral.z));
        const float start = reduce_max(select(lanes, m.t_end + axial, 0.0f));
        const Vector origin = fma(m.direction, start, first_origin + center);
        origin_[0][packet] = origin.x[0];
        origin_[1][packet] = origin.y[0];
        origin_[2][packet] = origin.z[0];
        radius_[packet] = reduce_max(select(lanes, length(lateral - center) + m.width, 0.0f));
        length_[packet] = start - reduce_min(select(lanes, m.t + axial, max_extent));
    }

    void march(const MarchedSurface& surface, const Float3& toward_light, RayQueue& queue) {
        for (int offset = 0; offset < packet_count_; offset += width) {
            const MarchPacket m{.origin = Vector::load(origin_, offset),
                                .direction = Vector(toward_light) * -1.0f,
                                .t = 0.0f,
                                .t_end = Float::load(length_ + offset),
                                .width = Float::load(radius_ + offset),
                                .state = {0.0f, 0.0f},
                                .ray_id = Int::iota() + offset};
            queue.push(m, m.t_end > 0.0f);
            Float(infinity).store(stop_ + offset);
        }
        surface.advance_beams(queue, stop_);
    }

    [[nodiscard]] bool may_hit(int packet) const { return stop_[packet] < infinity; }

    /// The t beyond which a packet's rays are in the clear.
    [[nodiscard]] Float get_t_max(int packet, const MarchPacket& m) const {
        const Vector origin(origin_[0][packet], origin_[1][packet], origin_[2][packet]);
        return dot(origin - m.origin, m.direction) - stop_[packet];
    }

private:
    static_assert(tile_packets % width == 0);
    float origin_[3][tile_packets];
    float radius_[tile_packets];
    float length_[tile_packets];
    float stop_[tile_packets];
    int packet_count_;
};

}  // namespace

void occlude_by_surface(const FrameParameters& frame, const MarchedObject& object,
                        const MarchedSurface& surface, const ShadowRays& rays) {
    const LocalSpace space(object, frame.camera);
    const Vec3 scaled_direction = space.vector_to_local(rays.direction);
    const Float3 direction = to_float3(normalize(scaled_direction));
    const auto start = [&](MarchPacket& m, int offset) {
        const Mask lit = initialize_ray(m, rays, offset, space, direction);
        if (frame.section.is_enabled && !frame.section.casts_shadows) {
            const KeptInterval kept =
                clip_to_section(frame.section, Vector::load(rays.origin, offset), rays.direction);
            const auto speed = float(length(scaled_direction));
            m.t = min(select(lit, kept.enter * speed, 0.0f), max_extent);
            m.t_end = min(select(lit, kept.exit * speed, 0.0f), max_extent);
        }
        return lit & space.clip(m, 0.0f);
    };

    const bool uses_beams = !surface.is_analytic() && rays.count >= min_shadow_beam_ray_count;
    ShadowBeams beams(uses_beams ? rays.count / width : 0);
    RayQueue queue;
    for (int offset = 0; offset < rays.count; offset += width) {
        MarchPacket m;
        if (any(Float::load(rays.light + offset) > 0.0f)) {
            const Mask lanes = start(m, offset);
            if (!uses_beams) {
                queue.push(m, lanes);
            } else if (any(lanes)) {
                beams.add(offset / width, m, lanes);
            }
        }
    }
    if (uses_beams) {
        beams.march(surface, direction, queue);
    }
    for (int offset = 0; uses_beams && offset < rays.count; offset += width) {
        if (beams.may_hit(offset / width)) {
            MarchPacket m;
            const Mask lanes = start(m, offset);
            m.t_end = min(m.t_end, beams.get_t_max(offset / width, m));
            queue.push(m, lanes & (m.t < m.t_end));
        }
    }
    if (queue.empty()) {
        return;
    }
    alignas(64) float hits[tile_rays];
    std::fill_n(hits, rays.count, infinity);
    surface.trace(queue, rays.toward_sky ? RayPurpose::sky : RayPurpose::sun, hits);
    for (int offset = 0; offset < rays.count; offset += width) {
        store_masked(Float::load(hits + offset) < infinity, 0.0f, rays.light + offset);
    }
}

}  // namespace sunlit::kernel
