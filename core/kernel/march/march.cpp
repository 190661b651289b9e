#include "core/kernel/march/march.hpp"

#include "core/kernel/march/camera_march.hpp"
#include "core/kernel/march/shadow_march.hpp"
#include "core/kernel/march/visit_surface.hpp"
#include "core/kernel/trace/point_cloud.hpp"
#include "core/kernel/trace/shadow_traversal.hpp"
#include "core/kernel/trace/tile_traversal.hpp"

namespace sunlit::kernel {
namespace {

void attenuate_by_cloud(const FrameParameters& frame, const MarchedObject& cloud,
                        const ShadowRays& rays, WorkCounters* counters) {
    const LocalSpace space(cloud, frame.camera);
    const Float3 direction = to_float3(normalize(space.vector_to_local(rays.direction)));
    const CloudVolume volume(*std::get_if<CloudView>(&cloud.kind), counters);
    for (int offset = 0; offset < rays.count; offset += width) {
        MarchPacket m;
        const Mask lit = initialize_ray(m, rays, offset, space, direction);
        if (any(lit & space.clip(m, 0.0f))) {
            (Float::load(rays.light + offset) *
             volume.compute_transmittance(m, lit, rays.toward_sky))
                .store(rays.light + offset);
        }
    }
}

/// Dims the shadow rays that enter the box of one leaf of a top-level BVH.
class ObjectOccluder {
public:
    virtual void occlude(std::uint32_t object, const ShadowRays& rays) const = 0;

protected:
    ~ObjectOccluder() = default;
};

/// A visitor of the shadow traversal. It copies consecutive groups that enter the same object into
/// one compact batch, so that the object's cost follows the number of rays that reach it.
class ShadowBatcher {
public:
    ShadowBatcher(const ShadowRays& rays, const ObjectOccluder& occluder)
        : rays_(rays), occluder_(occluder) {}

    void operator()(std::span<const RayGroup> groups, LightSpaceRays& state) {
        for (const RayGroup& group : groups) {
            if (group.child.first != object_ || packet_count_ + group.packet_count > tile_packets) {
                flush(state.active);
                object_ = group.child.first;
            }
            for (const MaskedPacketRef ref : std::span(group.packet_refs, group.packet_count)) {
                add_packet(ref.get_packet(), state.get_active_lanes(ref));
            }
        }
    }

    void operator()(bvh::NodeRef leaf, const PacketSet& set, LightSpaceRays& state) {
        flush(state.active);
        object_ = leaf.first;
        for (const int block : SetBits(set.blocks)) {
            for (const int member : SetBits(set.members[block])) {
                add_packet(block * width + member, state.active[block * width + member]);
            }
        }
        flush(state.active);
    }

    /// Traces the batch. Clears the bits of occluded rays in `active`, unless that is null.
    void flush(std::int32_t* active) {
        if (packet_count_ == 0) {
            return;
        }
        ShadowRays batch = rays_;
        std::ranges::copy(origins_, batch.origin);
        batch.light = light_;
        batch.count = packet_count_ * width;
        occluder_.occlude(object_, batch);
        for (int i = 0; i < packet_count_; ++i) {
            const Mask lanes = Mask::from_bits(lanes_[i]);
            const Float light = Float::load(light_ + i * width);
            store_masked(lanes, light, rays_.light + packets_[i] * width);
            if (active != nullptr) {
                active[packets_[i]] &= ~bits(lanes & (light == 0.0f));
            }
        }
        packet_count_ = 0;
    }

private:
    SUNLIT_INLINE void add_packet(int packet, unsigned lanes) {
        const int offset = packet_count_ * width;
        Vector::load(rays_.origin, packet * width).store(origins_, offset);
        select(Mask::from_bits(lanes), Float::load(rays_.light + packet * width), 0.0f)
            .store(light_ + offset);
        packets_[packet_count_] = packet;
        lanes_[packet_count_] = lanes;
        packet_count_ += lanes != 0 ? 1 : 0;
    }

    alignas(64) float origins_[3][tile_rays];
    float light_[tile_rays];
    int packets_[tile_packets];
    unsigned lanes_[tile_packets];
    const ShadowRays& rays_;
    const ObjectOccluder& occluder_;
    std::uint32_t object_ = 0;
    int packet_count_ = 0;
};

[[gnu::noinline]] void traverse_occluders(const bvh::Node* nodes, const ShadowRays& rays,
                                          WorkCounters* counters, const ObjectOccluder& occluder) {
    ShadowBatcher batcher(rays, occluder);
    traverse_shadows(BoxBvhView{nodes}, LightSpace(rays.direction), rays, counters, batcher);
    batcher.flush(nullptr);
}

/// Calls `occlude(object, rays)` with the rays that may hit each of `count` objects under `nodes`.
template <class Occlude>
void for_each_occluder(const bvh::Node* nodes, std::size_t count, const ShadowRays& rays,
                       WorkCounters* counters, const Occlude& occlude) {
    struct Adapter final : ObjectOccluder {
        explicit Adapter(const Occlude& function) : function_(function) {}
        void occlude(std::uint32_t object, const ShadowRays& batch) const override {
            function_(object, batch);
        }
        const Occlude& function_;
    };
    // A single object clips the rays to its box faster than a traversal would.
    if (count == 1) {
        occlude(0, rays);
    } else if (count > 1) {
        traverse_occluders(nodes, rays, counters, Adapter(occlude));
    }
}

}  // namespace

void march_surfaces(const FrameParameters& frame, const TileRays& rays, GBuffer& surfaces,
                    WorkCounters* counters) {
    const Fields& fields = *frame.fields;
    const auto intersect = [&](const MarchedObject& object, RayRect rect) {
        visit_surface(object, counters, [&](const MarchedSurface& surface) {
            intersect_surface(frame, object, surface, rays, rect, surfaces);
        });
    };
    const auto visit_leaves = [&](std::span<const VisibleLeaf> leaves) {
        for (const auto& [leaf, rect] : leaves) {
            if (const PointCloudView* const cloud = fields.find_point_cloud(leaf.first)) {
                intersect_points(frame, *cloud, rays, rect, surfaces, counters);
            } else {
                intersect(fields.surfaces[leaf.first], rect);
            }
        }
    };
    if (fields.surface_nodes != nullptr) {
        traverse_tile(BoxBvhView{fields.surface_nodes}, rays, surfaces.depth, counters,
                      visit_leaves);
    }
    for (const MarchedObject& object : fields.unbounded_surfaces) {
        intersect(object,
                  {0, std::uint8_t(rays.column_count - 1), 0, std::uint8_t(rays.row_count - 1)});
    }
}

void march_shadows(const FrameParameters& frame, const ShadowRays& rays, WorkCounters* counters,
                   const MarchedObject* except) {
    const Fields& fields = *frame.fields;
    const auto occlude = [&](const MarchedObject& object, const ShadowRays& batch) {
        visit_surface(object, counters, [&](const MarchedSurface& surface) {
            occlude_by_surface(frame, object, surface, batch);
        });
    };
    for_each_occluder(fields.surface_nodes, fields.surfaces.size() + fields.point_clouds.size(),
                      rays, counters, [&](std::uint32_t leaf, const ShadowRays& batch) {
                          if (const PointCloudView* const cloud = fields.find_point_cloud(leaf)) {
                              occlude_by_points(*cloud, frame.section, batch, counters);
                          } else {
                              occlude(fields.surfaces[leaf], batch);
                          }
                      });
    for (const MarchedObject& object : fields.unbounded_surfaces) {
        occlude(object, rays);
    }
    for_each_occluder(fields.cloud_nodes, fields.clouds.size(), rays, counters,
                      [&](std::uint32_t leaf, const ShadowRays& batch) {
                          if (&fields.clouds[leaf] != except) {
                              attenuate_by_cloud(frame, fields.clouds[leaf], batch, counters);
                          }
                      });
}

}  // namespace sunlit::kernel
