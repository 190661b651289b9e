// Occlusion by triangles of rays that share a direction.
#include <span>

#include "core/kernel/trace/mesh_rays.hpp"
#include "core/kernel/trace/occluders.hpp"
#include "core/kernel/trace/shadow_traversal.hpp"

namespace sunlit::kernel {
namespace {

class LeafOcclusion {
public:
    LeafOcclusion(const MeshView& mesh, const LightSpace& space, WorkCounters* counters)
        : mesh_(mesh), space_(space), counters_(counters) {}

    /// Groups with few rays a packet have their rays tested singly, all in one list.
    void operator()(std::span<const RayGroup> groups, LightSpaceRays& rays) {
        OccluderPacket packets[max_packet_count];
        MaskedPacketRef packet_refs[max_packet_count * RayGroup::capacity];
        int packet_count = 0;
        int ref_count = 0;
        for (const RayGroup& group : groups) {
            count_triangles(group.child);
            for_each_packet(group.child.count, [&](int start) __attribute__((always_inline)) {
                OccluderPacket& packet = packets[packet_count];
                const unsigned lanes = load_occluders({group.instance, group.child, start}, packet);
                if (group.ray_count <= 4 * group.packet_count + 16) {
                    ref_count += group.copy_packet_refs(packet_refs + ref_count, packet_count++);
                } else {
                    test_packets(packet, lanes, group, rays);
                }
            });
        }
        test_single_rays(packets, std::span(packet_refs, ref_count), rays);
    }

    /// For each triangle, lists the ray packets that it may occlude, and then tests them.
    [[gnu::noinline]] void operator()(SubtreeRef leaf, const PacketSet& set, LightSpaceRays& rays) {
        count_triangles(leaf.child);
        for_each_packet(leaf.child.count, [&](int start) __attribute__((always_inline)) {
            OccluderPacket packet;
            const unsigned lanes = load_occluders({leaf.instance, leaf.child, start}, packet);
            const OccluderCuller culler(packet.occluders);
            for (const int lane : SetBits(lanes & culler.may_occlude(set.compute_bounds(rays)))) {
                std::int32_t ray_packets[tile_packets + width];
                const int count =
                    set.list_packets(ray_packets, culler.make_block_filter(lane, rays));
                const Occluders occluder = broadcast_lane(packet.occluders, lane);
                for (const unsigned index : std::span(ray_packets, count)) {
                    const Vector ray = rays.load_packet(index);
                    if (const unsigned below = occluder.test_planes(ray) & rays.active[index];
                        below != 0) {
                        rays.active[index] &=
                            ~intersect_occluders(occluder, ray, below, packet.first, lane);
                    }
                }
            }
        });
    }

private:
    struct OccluderPacket {
        Occluders occluders;
        /// The triangle in lane 0.
        LeafTriangle first;
    };
    static constexpr int max_packet_count = leaf_batch_size * bvh::max_leaf_size / width;

    SUNLIT_INLINE void count_triangles(bvh::NodeRef leaf) const {
        if (counters_ != nullptr) {
            counters_->triangles += leaf.count;
        }
    }

    SUNLIT_INLINE unsigned load_occluders(const LeafTriangle& first, OccluderPacket& packet) const {
        packet.first = first;
        return packet.occluders.load(
            space_,
            TriangleRows(mesh_.get_bvh(first.instance), first.instance, first.leaf, first.index),
            first.leaf.count - first.index);
    }

    /// Returns those of `lanes` whose ray hits its triangle, which is `offsets` after `first`.
    SUNLIT_INLINE unsigned intersect_occluders(const Occluders& occluders, const Vector& ray,
                                               unsigned lanes, const LeafTriangle& first,
                                               Int offsets) const {
        const EdgeTest edges = occluders.test_edges(ray);
        lanes &= bits(edges.is_inside());
        return mesh_.materials.has_filter ? filter_leaf_hits(mesh_, first.instance, first.leaf,
                                                             offsets + first.index, edges, lanes)
                                          : lanes;
    }

    // Both tests loop over flat lists, because the exits of short nested loops are usually
    // mispredicted.

    /// Tests each ray against all the triangles of its OccluderPacket at once.
    SUNLIT_INLINE void test_single_rays(const OccluderPacket* packets,
                                        std::span<const MaskedPacketRef> packet_refs,
                                        LightSpaceRays& rays) const {
        // An OccluderPacket's index, above a ray's.
        std::int32_t pairs[max_packet_count * RayGroup::capacity * width + width];
        int count = 0;
        for (const MaskedPacketRef packet_ref : packet_refs) {
            const unsigned lanes = rays.get_active_lanes(packet_ref);
            store_compressed(pairs + count,
                             Int::iota() + (packet_ref.get_packet() * width +
                                            packet_ref.get_target() * tile_rays),
                             lanes);
            count += std::popcount(lanes);
        }
        struct CandidateHit {
            std::uint32_t pair;
            std::uint16_t lanes;
        } candidates[max_packet_count * RayGroup::capacity * width + 1];
        CandidateHit* end = candidates;
        for (const unsigned pair : std::span(pairs, count)) {
            const unsigned below = packets[pair / tile_rays].occluders.test_planes(
                rays.broadcast_ray(pair % tile_rays));
            *end = {pair, std::uint16_t(below)};
            end += below != 0 ? 1 : 0;
        }
        for (const CandidateHit candidate : std::span(candidates, end)) {
            const OccluderPacket& packet = packets[candidate.pair / tile_rays];
            const unsigned ray = candidate.pair % tile_rays;
            const unsigned occluded =
                intersect_occluders(packet.occluders, rays.broadcast_ray(ray), candidate.lanes,
                                    packet.first, Int::iota()) != 0
                    ? 1
                    : 0;
            rays.active[ray / width] &= ~(occluded << ray % width);
        }
    }

    /// Tests each ray packet against the triangles that overlap its bounds, one at a time.
    [[gnu::noinline]] void test_packets(const OccluderPacket& packet, unsigned lanes,
                                        const RayGroup& group, LightSpaceRays& rays) const {
        const OccluderCuller culler(packet.occluders);
        // The target is a triangle's lane.
        MaskedPacketRef pairs[RayGroup::capacity * width + width];
        int count = 0;
        for (const MaskedPacketRef packet_ref : std::span(group.packet_refs, group.packet_count)) {
            const unsigned overlapping =
                culler.may_occlude(rays.bounds.broadcast<Float>(packet_ref.get_packet())) & lanes;
            const unsigned touched = rays.get_active_lanes(packet_ref) != 0 ? overlapping : 0;
            store_compressed(&pairs[count].bits,
                             (Int::iota() << MaskedPacketRef::target_shift) + packet_ref.bits,
                             touched);
            count += std::popcount(touched);
        }
        MaskedPacketRef candidates[RayGroup::capacity * width + 1];
        MaskedPacketRef* end = candidates;
        for (const MaskedPacketRef pair : std::span(pairs, count)) {
            const unsigned below = broadcast_lane(packet.occluders, pair.get_target())
                                       .test_planes(rays.load_packet(pair.get_packet())) &
                                   rays.get_active_lanes(pair);
            *end = {std::int32_t((pair.bits & ~all_lanes) | below)};
            end += below != 0 ? 1 : 0;
        }
        for (const MaskedPacketRef candidate : std::span(candidates, end)) {
            rays.active[candidate.get_packet()] &= ~intersect_occluders(
                broadcast_lane(packet.occluders, candidate.get_target()),
                rays.load_packet(candidate.get_packet()), candidate.bits & all_lanes, packet.first,
                candidate.get_target());
        }
    }

    const MeshView& mesh_;
    const LightSpace space_;
    WorkCounters* const counters_;
};

}  // namespace

void occlude_by_triangles(const MeshView& mesh, const ShadowRays& rays, WorkCounters* counters) {
    const LightSpace space(rays.direction);
    LeafOcclusion visit(mesh, space, counters);
    if (mesh.flattened.nodes != nullptr) {
        traverse_shadows(mesh.flattened, space, rays, counters, visit);
    }
    if (mesh.instance_nodes != nullptr) {
        traverse_shadows(TwoLevelBvh{{mesh.instance_nodes}, mesh.instances}, space, rays, counters,
                         visit);
    }
}

}  // namespace sunlit::kernel
