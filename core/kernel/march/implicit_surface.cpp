#include "core/kernel/march/implicit_surface.hpp"

namespace sunlit::kernel {
namespace {

// Lengths are in footprints.
/// A ray this close has arrived.
constexpr float hit_tolerance = 1.0f / 256;
constexpr float max_secant_step = 8;
/// The minimum step of a ray that is moving away from the surface.
constexpr float min_receding_step = 0.5f;
constexpr float min_sky_step = 6;

/// After this many steps, a ray's minimum step grows by a footprint with each such number again.
constexpr int unforced_step_count = 256;
/// A ray that is still marching after this many steps misses.
constexpr int max_ray_steps = 8192;
constexpr int max_beam_steps = 256;
constexpr int max_refinements = 16;

// Indices into `MarchPacket::state`.
constexpr int last_t = 0;
constexpr int last_value = 1;

/// Where the line through the last sample and this one meets zero, at most `limit` away.
SUNLIT_INLINE Float compute_secant_step(const MarchPacket& m, Float value, Float limit) {
    const Float run = m.t - m.state[last_t];
    const Float drop = m.state[last_value] - value;
    return clamp(value * run / max(drop, 1e-30f), -limit, limit);
}

/// One step of sphere tracing. Lengths are in footprints.
struct Stepper {
    /// All lanes, or none.
    Mask camera_lanes;
    float stride;
    float secant_height;
    float receding_step;
    float min_step;
    float* hits;
    /// Takes the camera rays that have stepped through the surface.
    RayQueue& brackets;

    /// Returns the lanes that go on.
    SUNLIT_INLINE Mask step(MarchPacket& m, Mask lanes, Float value, Float footprint) const {
        const Float tolerance = fma(footprint, hit_tolerance, m.get_position_error());
        const Mask approaching = value < m.state[last_value];
        const Mask inside = (value < -tolerance) & camera_lanes;
        // Where a field is steeper than it claims, a beam may leave its rays under the surface.
        const Mask starts_inside = inside & (m.state[last_value] >= max_extent);
        const Mask backtracking = lanes & starts_inside & (m.t > 0.0f);
        const Float secant = compute_secant_step(m, value, footprint * max_secant_step);
        // A longer secant step is checked by one more sample, since the ray may be only passing by.
        const Mask is_converged = secant < tolerance * 16.0f;
        const Mask arrived =
            lanes & approaching & (value < tolerance) & is_converged & ~backtracking;

        const Mask overshot = arrived & inside & ~starts_inside;
        m.write_results(arrived & ~overshot, m.t + secant, hits);
        if (any(overshot)) {
            MarchPacket bracket = m;
            bracket.t_end = value;
            brackets.push(bracket, overshot);
        }

        const Float close = select(value < footprint * secant_height, secant, 0.0f);
        const Float ahead = max(max(value * stride, fma(footprint, min_step, tolerance)),
                                select(approaching, close, footprint * receding_step));
        const Mask at_end = m.t >= m.t_end;
        m.state[last_t] = m.t;
        m.state[last_value] = select(backtracking, max_extent, value);
        // The end itself is sampled too, unless it is known to be in the clear.
        const Mask clear = m.t + value > m.t_end;
        m.t = select(backtracking, max(fma(value - footprint, 4.0f, m.t), 0.0f),
                     min(m.t + ahead, m.t_end));
        return backtracking | (lanes & ~(arrived | at_end | clear));
    }
};

}  // namespace

/// One pass, in which `step(marchers, lanes, value)` is told the field's value at each ray.
template <class Step>
void ImplicitSurface::advance(RayQueue& queue, bool beams, const Step& step) const {
    count_evaluations(queue.size());
    PointBatch points;
    alignas(64) float values[batch_size];
    queue.advance(
        [&](const MarchPacket& m, int offset) {
            m.get_position().store(points.position, offset);
            (beams ? Float(0.0f) : queue.get_width(m)).store(points.footprint + offset);
        },
        [&](int count) {
            points.count = count;
            compute_distances(points, values);
        },
        [&](MarchPacket& m, Mask lanes, int offset) {
            return step(m, lanes, Float::load(values + offset));
        });
}

[[gnu::flatten]] void ImplicitSurface::advance_beams(RayQueue& beams, float* stops) const {
    const float slowing = 1 / (1 + beams.spread);
    for (int pass = 1; !beams.empty(); ++pass) {
        const float min_gap = pass < max_beam_steps ? 0.25f : infinity;
        advance(beams, true, [&](MarchPacket& m, Mask lanes, Float value) {
            const Float radius = beams.get_width(m) + m.get_position_error();
            const Float gap = value - radius;
            const Mask stopped = gap < radius * min_gap;
            m.t = fma(max(gap, 0.0f), slowing, m.t);
            const Mask unfinished = lanes & (m.t < m.t_end);
            m.write_results(unfinished & stopped, m.t, stops);
            return unfinished & ~stopped;
        });
    }
}

[[gnu::flatten]] void ImplicitSurface::trace(RayQueue& rays, RayPurpose purpose,
                                             float* hits) const {
    const bool from_camera = purpose == RayPurpose::camera;

    RayQueue brackets;
    brackets.spread = rays.spread;
    Stepper stepper{.camera_lanes = Mask::from_bits(from_camera ? all_lanes : 0),
                    .stride = from_camera ? 1 : get_step_scale(rays.get_first_direction()),
                    .secant_height = secant_height_,
                    .receding_step = purpose == RayPurpose::sky ? min_sky_step : min_receding_step,
                    .min_step = 0,
                    .hits = hits,
                    .brackets = brackets};
    for (int pass = 0; pass < max_ray_steps && !rays.empty(); ++pass) {
        stepper.min_step = float(std::max(0, pass - unforced_step_count)) / unforced_step_count;
        advance(rays, false, [&](MarchPacket& m, Mask lanes, Float value) {
            if (pass == 0) {
                // Only a shadow ray at its origin may be leaving a surface.
                m.state[last_t] = m.t;
                m.state[last_value] =
                    from_camera ? max_extent : select(m.t > 0.0f, Float(max_extent), 0.0f);
            }
            return stepper.step(m, lanes, value, rays.get_width(m));
        });
    }
    refine(brackets, hits);
}

/// Each ray comes with a sample outside the solid in its state, and one inside in `t` and `t_end`.
/// False position narrows the bracket, with a bisection now and then in case one end sticks.
void ImplicitSurface::refine(RayQueue& brackets, float* hits) const {
    alignas(64) float inner_t[tile_rays];
    const auto find_crossing = [](const MarchPacket& m, Float inner) {
        const Float outer_value = m.state[last_value];
        return mix(m.state[last_t], inner, outer_value / (outer_value - m.t_end));
    };
    brackets.advance([&](MarchPacket& m, Mask lanes) {
        m.write_results(lanes, m.t, inner_t);
        m.t = find_crossing(m, m.t);
        return lanes;
    });
    for (int pass = 1; !brackets.empty(); ++pass) {
        advance(brackets, false, [&](MarchPacket& m, Mask lanes, Float value) {
            const Mask inside = value < 0.0f;
            m.write_results(lanes & inside, m.t, inner_t);
            const Float inner = gather(inner_t, select(lanes, m.ray_id, Int(m.ray_id[0])));
            m.t_end = select(inside, value, m.t_end);
            m.state[last_t] = select(inside, m.state[last_t], m.t);
            m.state[last_value] = select(inside, m.state[last_value], value);

            const Float tolerance =
                fma(brackets.get_width(m), hit_tolerance, m.get_position_error());
            const Float slack = min(abs(value), inner - m.state[last_t]);
            const Mask done = slack < (pass < max_refinements ? tolerance : Float(infinity));
            const Float estimate = find_crossing(m, inner);
            m.write_results(lanes & done, estimate, hits);
            m.t = pass % 3 == 0 ? mix(m.state[last_t], inner, 0.5f) : estimate;
            return lanes & ~done;
        });
    }
}

/// Differences between the corners of a tetrahedron, which cost four samples.
void ImplicitSurface::compute_gradients(const PointBatch& points, BatchVectors& normals) const {
    static constexpr Float3 vertices[] = {{1, -1, -1}, {-1, -1, 1}, {-1, 1, -1}, {1, 1, 1}};
    PointBatch moved = points;
    alignas(64) float values[batch_size];
    for (const Float3& vertex : vertices) {
        const auto get_spacing = [&](int offset) {
            const Vector extent = abs(Vector::load(points.position, offset));
            return max(Float::load(points.footprint + offset) * 0.06f,
                       (extent.x + extent.y + extent.z + 0.1f) * 0x1p-17f);
        };
        for (int offset = 0; offset < points.count; offset += width) {
            fma(Vector(vertex), get_spacing(offset), Vector::load(points.position, offset))
                .store(moved.position, offset);
        }
        compute_distances(moved, values);
        for (int offset = 0; offset < points.count; offset += width) {
            const Vector sum =
                &vertex == vertices ? Vector(0.0f, 0.0f, 0.0f) : Vector::load(normals, offset);
            fma(Vector(vertex), Float::load(values + offset), sum).store(normals, offset);
        }
    }
    count_evaluations(4 * points.count);
}

}  // namespace sunlit::kernel
