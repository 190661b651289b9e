#include "core/kernel/shade/section.hpp"

#include <span>

#include "core/kernel/march/lane_math.hpp"
#include "core/kernel/shade/material.hpp"
#include "core/kernel/shade/secondary_rays.hpp"

namespace sunlit::kernel {
namespace {

/// Points on the plane, and whether each lies inside a solid. Rays within the plane decide by
/// majority, so that a gap or two coincident faces mislead one of them at most. A ray has started
/// inside if it leaves more solids than it enters.
class ContainmentTest {
public:
    static constexpr int capacity = 512;

    struct Point {
        Vec3 position;
        int ray_index;
        int inside_votes = 0;
        int outside_votes = 0;
        /// A triangle of the solid.
        Hit boundary;
    };

    explicit ContainmentTest(const FrameParameters& frame) : frame_(frame) {}

    void add_point(Vec3 position, int ray_index) { points_[count_++] = {position, ray_index}; }

    /// Calls `visit(point)` for those inside, and forgets all points.
    template <class Visit>
    void flush(const Visit& visit) {
        for (const Float2 direction : {Float2{0.93f, 0.37f}, {-0.79f, 0.61f}, {-0.21f, -0.98f}}) {
            vote(direction);
        }
        for (const Point& point : std::span(points_, count_)) {
            if (point.inside_votes >= majority) {
                visit(point);
            }
        }
        count_ = 0;
    }

private:
    static constexpr int majority = 2;
    static constexpr int max_crossings = 3;

    struct Probe {
        Point* point;
        int entered_count;
    };

    void vote(Float2 planar_direction) {
        Float3 direction{};
        direction[(frame_.section.axis + 1) % 3] = planar_direction[0];
        direction[(frame_.section.axis + 2) % 3] = planar_direction[1];
        int count = 0;
        for (Point& point : std::span(points_, count_)) {
            if (std::max(point.inside_votes, point.outside_votes) < majority) {
                probes_[count] = {&point, 0};
                rays_[count++] = {point.position, direction};
            }
        }
        for (int remaining = max_crossings - 1; count != 0; --remaining) {
            trace_rays(*frame_.mesh, {WorkingSpace{}, rays_, count, hits_, nullptr});
            int next_count = 0;
            for (int i = 0; i < count; ++i) {
                Probe probe = probes_[i];
                const Hit& hit = hits_[i];
                if (hit.distance == infinity) {
                    ++probe.point->outside_votes;
                    continue;
                }
                probe.entered_count += is_exit(hit, direction) ? -1 : 1;
                if (probe.entered_count < 0) {
                    ++probe.point->inside_votes;
                    probe.point->boundary = hit;
                } else if (probe.entered_count >= remaining) {
                    ++probe.point->outside_votes;
                } else {
                    probes_[next_count] = probe;
                    rays_[next_count++] = {probe.point->position, direction,
                                           step_past(hit.distance)};
                }
            }
            count = next_count;
        }
    }

    [[nodiscard]] bool is_exit(const Hit& hit, const Float3& direction) const {
        return (dot(to_vec3(hit.normal), to_vec3(direction)) > 0) !=
               frame_.geometries[hit.object].is_mirrored;
    }

    const FrameParameters& frame_;
    int count_ = 0;
    Point points_[capacity];
    Probe probes_[capacity];
    Ray rays_[capacity];
    Hit hits_[capacity];
};

}  // namespace

bool cap_section(const FrameParameters& frame, const TileRays& rays, const std::uint16_t* lanes,
                 GBuffer& gbuffer) {
    // Cut faces are dark and flat, as in a drawing.
    constexpr MaterialSample cap_material{{0.045f, 0.045f, 0.055f}, 0, 1, 0, {}, true};
    // Points are tested below faces that lie in the plane itself.
    constexpr float probe_depth = 0.01f;
    const SectionPlane& section = frame.section;
    Float3 normal{};
    normal[section.axis] = section.sign;

    alignas(64) float plane_depths[tile_rays];
    PacketLanes capped_lanes = {};
    ContainmentTest test(frame);
    const auto mark_capped = [&](const ContainmentTest::Point& point) {
        capped_lanes[point.ray_index / width] |= 1U << point.ray_index % width;
        gbuffer.id[point.ray_index] = point.boundary.object;
        gbuffer.triangle[point.ray_index] = point.boundary.primitive;
    };
    const auto get_position = [&](int packet, Float depth) {
        return fma(rays.get_direction(get_packet_columns(packet), get_packet_rows(packet)), depth,
                   rays.get_origin(get_packet_columns(packet), get_packet_rows(packet)));
    };
    for (int packet = 0; packet < tile_packets; ++packet) {
        const Float depth =
            clip_to_section(section,
                            rays.get_origin(get_packet_columns(packet), get_packet_rows(packet)),
                            rays.get_direction(get_packet_columns(packet), get_packet_rows(packet)))
                .enter;
        depth.store(plane_depths + packet * width);
        const Vector position = get_position(packet, depth);
        for (const int lane : SetBits(lanes[packet] & bits(is_hit(depth)))) {
            Vec3 point{position.x[lane], position.y[lane], position.z[lane]};
            point[section.axis] = section.sign * (section.offset - probe_depth);
            test.add_point(point, packet * width + lane);
        }
        if ((packet + 1) * width % ContainmentTest::capacity == 0) {
            test.flush(mark_capped);
        }
    }

    bool has_cap = false;
    for (int packet = 0; packet < tile_packets; ++packet) {
        if (capped_lanes[packet] == 0) {
            continue;
        }
        has_cap = true;
        const int offset = packet * width;
        const Mask is_capped = Mask::from_bits(capped_lanes[packet]);
        const Float depth = Float::load(plane_depths + offset);
        store_masked(is_capped, depth, gbuffer.depth + offset);
        store_masked(is_capped, fma(Vector(normal), probe_depth, get_position(packet, depth)),
                     gbuffer.position, offset);
        store_masked(is_capped, Vector(normal), gbuffer.normal, offset);
        store_masked(is_capped, Vector(normal), gbuffer.shading_normal, offset);
        store_material(make_material_packet(cap_material), is_capped, gbuffer, offset);
    }
    return has_cap;
}

}  // namespace sunlit::kernel
