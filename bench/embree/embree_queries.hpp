// Arbitrary rays on Embree. Each function fills `hits`, or `blocked` if that is null.
#pragma once

#include <tuple>

#include "bench/embree/embree.hpp"
#include "bench/embree/reference_renderer.hpp"
#include "simd/lanes.hpp"

namespace sunlit::bench {

inline RTCRay to_embree(const Ray& ray) {
    const Float3 origin = to_float3(ray.origin);
    const Float3& d = ray.direction;
    return {origin[0], origin[1], origin[2], ray.t_min, d[0], d[1], d[2], 0, ray.t_max, ~0U, 0, 0};
}

inline void query_single_rays(EmbreeTracer tracer, std::span<const Ray> rays, Hit* hits,
                              std::uint8_t* blocked) {
    for (std::size_t i = 0; i < rays.size(); ++i) {
        RTCRayHit single;
        single.ray = to_embree(rays[i]);
        if (hits == nullptr) {
            tracer.occluded(single.ray);
            blocked[i] = single.ray.tfar < 0 ? 1 : 0;
            continue;
        }
        single.hit.geomID = single.hit.primID = RTC_INVALID_GEOMETRY_ID;
        tracer.intersect(single);
        hits[i] = {single.ray.tfar,
                   single.hit.primID,
                   {single.hit.u, single.hit.v},
                   {single.hit.Ng_x, single.hit.Ng_y, single.hit.Ng_z}};
    }
}

inline void query_packets(EmbreeTracer tracer, std::span<const Ray> rays, Hit* hits,
                          std::uint8_t* blocked) {
    for (std::size_t first = 0; first < rays.size(); first += simd::width) {
        const int count = std::min<std::size_t>(simd::width, rays.size() - first);
        std::conditional_t<simd::width == 16, RTCRayHit16, RTCRayHit8> packet{};
        alignas(64) int valid[simd::width] = {};
        auto& r = packet.ray;
        auto& h = packet.hit;
        for (int i = 0; i < count; ++i) {
            const RTCRay ray = to_embree(rays[first + i]);
            std::tie(r.org_x[i], r.org_y[i], r.org_z[i], r.tnear[i]) =
                std::tie(ray.org_x, ray.org_y, ray.org_z, ray.tnear);
            std::tie(r.dir_x[i], r.dir_y[i], r.dir_z[i], r.tfar[i]) =
                std::tie(ray.dir_x, ray.dir_y, ray.dir_z, ray.tfar);
            r.mask[i] = h.geomID[i] = h.primID[i] = ~0U;
            valid[i] = -1;
        }
        hits == nullptr ? tracer.occluded(valid, r) : tracer.intersect(valid, packet);
        for (int i = 0; i < count; ++i) {
            if (hits == nullptr) {
                blocked[first + i] = r.tfar[i] < 0 ? 1 : 0;
            } else {
                hits[first + i] = {
                    r.tfar[i], h.primID[i], {h.u[i], h.v[i]}, {h.Ng_x[i], h.Ng_y[i], h.Ng_z[i]}};
            }
        }
    }
}

}  // namespace sunlit::bench
