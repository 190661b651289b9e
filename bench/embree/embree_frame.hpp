// The `plain` frame on Embree. Rays are generated and shaded with SIMD, so that the harness adds as
// little as possible to Embree's time.
#pragma once

#include <oneapi/tbb/parallel_for.h>

#include <cstring>
#include <limits>

#include "bench/embree/embree.hpp"
#include "bench/embree/reference_renderer.hpp"
#include "simd/vector3.hpp"

namespace sunlit::bench {

/// The columns of the matrix that takes an instance's normals to world space.
using NormalMatrix = std::array<Float3, 3>;

enum class Calls : std::uint8_t { single, packet, stream };

/// Traces blocks of `Packets` packets of `N` rays.
template <int N, int Packets, Calls Kind>
class EmbreeFrame {
public:
    EmbreeFrame(RTCScene scene, std::span<const NormalMatrix> normal_matrices, bool coherent,
                const ReferenceFrame& frame)
        : tracer_(scene, coherent),
          normal_matrices_(normal_matrices),
          frame_(frame),
          eye_(to_float3(frame.view.position)),
          sun_(to_float3(frame.view.sun_direction)),
          right_(to_float3(frame.view.right * frame.view.pixel_size)),
          down_(to_float3(frame.view.up * -frame.view.pixel_size)),
          corner_(to_float3(frame.view.forward + to_vec3(right_) * (0.5 - frame.width / 2.0) +
                            to_vec3(down_) * (0.5 - frame.height / 2.0))) {}

    static void render(RTCScene scene, std::span<const NormalMatrix> normal_matrices, bool coherent,
                       const ReferenceFrame& frame, std::uint8_t* gray) {
        const EmbreeFrame shared(scene, normal_matrices, coherent, frame);
        const int tile_column_count = ReferenceScene::pad_to_tile(frame.width) / 32;
        tbb::parallel_for(
            0, tile_column_count * ReferenceScene::pad_to_tile(frame.height) / 32, [&](int tile) {
                EmbreeFrame local = shared;
                const int left = tile % tile_column_count * 32;
                const int top = tile / tile_column_count * 32;
                for (int y = top; y < std::min(top + 32, frame.height); y += block_rows) {
                    for (int x = left; x < std::min(left + 32, frame.width); x += block_columns) {
                        local.render_block(x, y, gray);
                    }
                }
            });
    }

private:
    using Floats = simd::Lanes<float, N>;
    using Ints = simd::Lanes<std::int32_t, N>;
    using Vectors = simd::Vectors<N>;
    using Packet = std::conditional_t<N == 8, RTCRayHit8, RTCRayHit16>;

    static constexpr float infinity = std::numeric_limits<float>::infinity();
    static constexpr int block_columns = Packets == 1 ? 4 : N * Packets >= 256 ? 16 : 8;
    static constexpr int block_rows = N * Packets / block_columns;

    void render_block(int left, int top, std::uint8_t* gray) {
        Packet packets[Packets];
        alignas(64) int valid[N];
        Floats lambert[Packets];
        const auto get_x = [&](int i) { return left + i % (block_columns / 4) * 4; };
        const auto get_y = [&](int i) { return top + i / (block_columns / 4) * (N / 4); };
        for (int i = 0; i < Packets; ++i) {
            initialize_camera_rays(packets[i], get_x(i), get_y(i));
        }
        Ints(-1).store(valid);
        find_nearest(valid, packets);
        bool any_lit = false;
        for (int i = 0; i < Packets; ++i) {
            lambert[i] = make_shadow_rays(packets[i]);
            any_lit |= any(lambert[i] > 0);
        }
        if (any_lit) {
            select(lambert[0] > 0, Ints(-1), Ints(0)).store(valid);
            find_occluded(valid, packets);
        }
        const std::size_t stride = ReferenceScene::pad_to_tile(frame_.width);
        for (int i = 0; i < Packets; ++i) {
            std::int32_t levels[N];
            to_int(fma(select(Floats::load(packets[i].ray.tfar) < 0, Floats(0), lambert[i]), 255,
                       0.5f))
                .store(levels);
            std::uint8_t bytes[N];
            std::copy_n(levels, N, bytes);
            for (int row = 0; row < N / 4; ++row) {
                std::memcpy(gray + (get_y(i) + row) * stride + get_x(i), bytes + 4 * row, 4);
            }
        }
    }

    static void set_rays(Packet& packet, const Vectors& origin, const Vectors& direction,
                         Floats limit) {
        float* origins[] = {packet.ray.org_x, packet.ray.org_y, packet.ray.org_z};
        float* directions[] = {packet.ray.dir_x, packet.ray.dir_y, packet.ray.dir_z};
        origin.store(origins, 0);
        direction.store(directions, 0);
        limit.store(packet.ray.tfar);
    }

    void initialize_camera_rays(Packet& packet, int x, int y) const {
        const Floats columns = to_float((Ints::iota() & 3) + x);
        const Floats rows = to_float((Ints::iota() >> 2) + y);
        set_rays(packet, eye_,
                 fma(Vectors(right_), columns, fma(Vectors(down_), rows, Vectors(corner_))),
                 infinity);
        std::fill_n(packet.ray.tnear, N, 0.0f);
        std::fill_n(packet.ray.time, N, 0.0f);
        std::fill_n(packet.ray.flags, N, 0U);
        std::fill_n(packet.ray.mask, N, ~0U);
        std::fill_n(packet.hit.geomID, N, RTC_INVALID_GEOMETRY_ID);
        std::fill_n(packet.hit.instID[0], N, RTC_INVALID_GEOMETRY_ID);
    }

    /// Embree reports the normal of an instance in object space.
    void transform_normals(Packet& packet) const {
        auto& hit = packet.hit;
        for (int i = 0; !normal_matrices_.empty() && i < N; ++i) {
            if (hit.instID[0][i] != RTC_INVALID_GEOMETRY_ID) {
                const NormalMatrix& m = normal_matrices_[hit.instID[0][i]];
                const auto get_component = [&, x = hit.Ng_x[i], y = hit.Ng_y[i],
                                            z = hit.Ng_z[i]](int axis) {
                    return m[0][axis] * x + m[1][axis] * y + m[2][axis] * z;
                };
                hit.Ng_x[i] = get_component(0);
                hit.Ng_y[i] = get_component(1);
                hit.Ng_z[i] = get_component(2);
            }
        }
    }

    /// Turns hits into shadow rays in place, and returns the cosine: 0 where none is needed.
    Floats make_shadow_rays(Packet& packet) const {
        const Floats distance = Floats::load(packet.ray.tfar);
        const auto hit = distance < infinity;
        if (!any(hit)) {
            Floats(-infinity).store(packet.ray.tfar);
            return 0;
        }
        transform_normals(packet);
        const Vectors direction =
            Vectors::load(std::array{packet.ray.dir_x, packet.ray.dir_y, packet.ray.dir_z}, 0);
        Vectors normal =
            Vectors::load(std::array{packet.hit.Ng_x, packet.hit.Ng_y, packet.hit.Ng_z}, 0);
        normal =
            normal * (select(dot(normal, direction) < 0, Floats(1), Floats(-1)) / length(normal));
        const Floats cosine = dot(normal, Vectors(sun_));
        const auto lit = hit & (cosine > 0);
        const Vectors origin =
            fma(normal, frame_.shadow_offset, fma(direction, distance, Vectors(eye_)));
        set_rays(packet, select(lit, origin, Vectors(eye_)), sun_,
                 select(lit, Floats(infinity), Floats(-infinity)));
        return select(lit, cosine, Floats(0));
    }

    static RTCRay extract_ray(const Packet& packet, int i) {
        const auto& r = packet.ray;
        return {r.org_x[i], r.org_y[i], r.org_z[i], 0,   r.dir_x[i], r.dir_y[i],
                r.dir_z[i], 0,          infinity,   ~0U, 0,          0};
    }

    void find_nearest([[maybe_unused]] const int* valid, Packet* packets) {
        if constexpr (Kind == Calls::packet) {
            tracer_.intersect(valid, *packets);
        } else if constexpr (Kind == Calls::stream) {
            trace_stream(tracer_, packets, true);
        } else {
            for (int i = 0; i < N; ++i) {
                RTCRayHit single{
                    extract_ray(*packets, i),
                    {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
                tracer_.intersect(single);
                packets->ray.tfar[i] = single.ray.tfar;
                packets->hit.Ng_x[i] = single.hit.Ng_x;
                packets->hit.Ng_y[i] = single.hit.Ng_y;
                packets->hit.Ng_z[i] = single.hit.Ng_z;
                packets->hit.instID[0][i] = single.hit.instID[0];
            }
        }
    }

    void find_occluded([[maybe_unused]] const int* valid, Packet* packets) {
        if constexpr (Kind == Calls::packet) {
            tracer_.occluded(valid, packets->ray);
        } else if constexpr (Kind == Calls::stream) {
            trace_stream(tracer_, packets, false);
        } else {
            for (int i = 0; i < N; ++i) {
                if (valid[i] != 0) {
                    RTCRay single = extract_ray(*packets, i);
                    tracer_.occluded(single);
                    packets->ray.tfar[i] = single.tfar;
                }
            }
        }
    }

    /// A template, because only Embree 3's tracer has streams.
    template <class Tracer>
    static void trace_stream(Tracer& tracer, Packet* packets, bool nearest) {
        if (nearest) {
            tracer.intersect_stream(packets, N, Packets);
        } else {
            tracer.occlude_stream(packets, N, Packets);
        }
    }

    EmbreeTracer tracer_;
    std::span<const NormalMatrix> normal_matrices_;
    ReferenceFrame frame_;
    Float3 eye_;
    Float3 sun_;
    Float3 right_;
    Float3 down_;
    Float3 corner_;
};

}  // namespace sunlit::bench
