#include "core/kernel/march/shape_surface.hpp"

#include "core/kernel/march/distance_functions.hpp"

namespace sunlit::kernel {
namespace {

using Code = ShapeInstruction::Code;

constexpr Color clay{0.72f, 0.66f, 0.58f};
constexpr float shape_specular = 0.5f;
constexpr float shape_roughness = 0.4f;
constexpr int stack_depth = max_shape_depth + 2;

SUNLIT_INLINE Vector get_relative_position(const PointBatch& points, const ShapeInstruction& shape,
                                           int offset) {
    return Vector::load(points.position, offset) - Vector(shape.center);
}

/// The function is asked only about points within its bounds, which also cut the shape off.
void compute_custom_distances(const ShapeInstruction& shape, const PointBatch& points,
                              float* values) {
    const Vector half_sides(shape.vector);
    alignas(64) BatchVectors function_points;
    for (int offset = 0; offset < points.count; offset += width) {
        const Vector inside =
            min(max(get_relative_position(points, shape, offset), half_sides * -1.0f), half_sides);
        fma(inside, 1 / shape.size, Vector(shape.function_center)).store(function_points, offset);
    }
    (*shape.function)(points.count, function_points[0], function_points[1], function_points[2],
                      values);
    for (int offset = 0; offset < points.count; offset += width) {
        const Float value = Float::load(values + offset) * (shape.size / shape.max_gradient);
        // A NaN ends a ray, but only stops a beam, whose rays may well avoid it.
        const Float undefined =
            select(Float::load(points.footprint + offset) > 0.0f, Float(max_extent), 0.0f);
        const Float known = select(abs(value) <= infinity, value, undefined);
        max(clamp(known, -max_extent, max_extent),
            compute_box_distance(get_relative_position(points, shape, offset), half_sides))
            .store(values + offset);
    }
}

void compute_primitive_distances(const ShapeInstruction& shape, const PointBatch& points,
                                 float* values) {
    const auto fill = [&](const auto& distance) {
        for (int offset = 0; offset < points.count; offset += width) {
            distance(get_relative_position(points, shape, offset),
                     Float::load(points.footprint + offset))
                .store(values + offset);
        }
    };
    switch (shape.code) {
        case Code::sphere:
            return fill([&](const Vector& p, Float) { return length(p) - shape.size; });
        case Code::box:
            return fill([&](const Vector& p, Float) {
                return compute_box_distance(p, shape.vector) - shape.rounding;
            });
        case Code::torus:
            return fill([&](const Vector& p, Float) { return compute_torus_distance(p, shape); });
        case Code::plane:
            return fill([&](const Vector& p, Float) { return dot(p, Vector(shape.vector)); });
        case Code::menger_sponge:
            return fill([&](const Vector& p, Float) {
                return compute_menger_distance(p * (1 / shape.size), shape.iterations) * shape.size;
            });
        case Code::mandelbulb:
            // A shell as thick as part of a pixel hides the detail that could only be noise.
            return fill([&](const Vector& p, Float footprint) {
                const BulbOrbit orbit =
                    iterate_mandelbulb(p * (1 / shape.size), shape.power, shape.iterations);
                return fma(orbit.distance, shape.size, footprint * -0.4f);
            });
        default:
            return compute_custom_distances(shape, points, values);
    }
}

Vector compute_color(const ShapeInstruction& shape, const PointBatch& points, int offset) {
    if (shape.color || shape.code != Code::mandelbulb) {
        return to_vector(shape.color.value_or(clay));
    }
    const Vector p = get_relative_position(points, shape, offset) * (1 / shape.size);
    const Float closest = iterate_mandelbulb(p, shape.power, shape.iterations).closest;
    const Vector inner = mix(Vector(0.02f, 0.13f, 0.20f), Vector(0.62f, 0.17f, 0.04f),
                             smoothstep(0.55f, 0.74f, closest));
    return mix(inner, Vector(0.90f, 0.68f, 0.32f), smoothstep(0.72f, 0.92f, closest));
}

struct MergedDistance {
    Float distance;
    /// How much of the second part's color shows.
    Float second_weight;
};

/// Every operation is a smooth minimum, with some signs changed.
SUNLIT_INLINE MergedDistance merge(const ShapeInstruction& operation, Float first, Float second) {
    const float sign = operation.code == Code::unite ? 1 : -1;
    const Float a = first * sign;
    const Float b = operation.code == Code::intersect ? -second : second;
    const float blend = std::max(operation.rounding, 1e-20f);
    const Float overlap = max(blend - abs(a - b), 0.0f) * (1 / blend);
    const Float weight = overlap * overlap * 0.5f;
    return {fma(weight, -0.5f * blend, min(a, b)) * sign, select(a < b, weight, 1.0f - weight)};
}

/// Runs a shape's program. `colors` is a second stack beside the distances, or null.
void run_program(const ShapeView& shape, const PointBatch& points, float* values,
                 BatchVectors* colors) {
    alignas(64) float upper_stack[stack_depth][batch_size];
    const auto stack = [&](int level) { return level == 0 ? values : upper_stack[level]; };
    int top = -1;
    for (const ShapeInstruction& step : shape.instructions) {
        if (step.code < Code::unite) {
            compute_primitive_distances(step, points, stack(++top));
            for (int offset = 0; colors != nullptr && offset < points.count; offset += width) {
                compute_color(step, points, offset).store(colors[top], offset);
            }
            continue;
        }
        const float* const second = stack(top--);
        float* const first = stack(top);
        for (int offset = 0; offset < points.count; offset += width) {
            const MergedDistance merged =
                merge(step, Float::load(first + offset), Float::load(second + offset));
            merged.distance.store(first + offset);
            if (colors != nullptr) {
                mix(Vector::load(colors[top], offset), Vector::load(colors[top + 1], offset),
                    merged.second_weight)
                    .store(colors[top], offset);
            }
        }
    }
}

}  // namespace

void ShapeSurface::compute_distances(const PointBatch& points, float* values) const {
    run_program(shape_, points, values, nullptr);
}

void ShapeSurface::evaluate_materials(const PointBatch& points,
                                      MaterialSampleBatch& samples) const {
    alignas(64) float values[batch_size];
    alignas(64) BatchVectors colors[stack_depth];
    run_program(shape_, points, values, colors);
    for (int offset = 0; offset < points.count; offset += width) {
        samples.set(offset, Vector::load(colors[0], offset), shape_specular, shape_roughness);
    }
}

/// Finds where each ray first comes within this many of its widths of the plane.
void PlaneSurface::intersect_plane(RayQueue& queue, float widths, float* results) const {
    count_evaluations(queue.size());
    queue.advance([&](MarchPacket& m, Mask lanes) {
        const Vector normal(plane_.vector);
        const Float gap =
            dot(m.get_position() - Vector(plane_.center), normal) - queue.get_width(m) * widths;
        const Float closing = queue.spread * widths - dot(m.direction, normal);
        const Float t = m.t + max(gap, 0.0f) / max(closing, 1e-20f);
        m.write_results(lanes & (t < m.t_end), t, results);
        return Mask::from_bits(0);
    });
}

void PlaneSurface::advance_beams(RayQueue& beams, float* stops) const {
    intersect_plane(beams, 1, stops);
}

void PlaneSurface::trace(RayQueue& rays, RayPurpose /*purpose*/, float* hits) const {
    intersect_plane(rays, 0, hits);
}

void PlaneSurface::compute_gradients(const PointBatch& points, BatchVectors& normals) const {
    for (int offset = 0; offset < points.count; offset += width) {
        Vector(plane_.vector).store(normals, offset);
    }
}

void PlaneSurface::evaluate_materials(const PointBatch& points,
                                      MaterialSampleBatch& samples) const {
    for (int offset = 0; offset < points.count; offset += width) {
        samples.set(offset, compute_color(plane_, points, offset), 0.1f, 0.7f);
    }
}

void SphereSurface::advance_beams(RayQueue& beams, float* stops) const {
    beams.advance([&](MarchPacket& m, Mask lanes) {
        m.write_results(lanes, m.t, stops);
        return Mask::from_bits(0);
    });
}

void SphereSurface::trace(RayQueue& rays, RayPurpose /*purpose*/, float* hits) const {
    count_evaluations(rays.size());
    rays.advance([&](MarchPacket& m, Mask lanes) {
        const Vector to_center = Vector(sphere_.center) - m.get_position();
        const Float middle = dot(to_center, m.direction);
        const Vector lateral = fma(m.direction, -middle, to_center);
        const Float half_chord_squared = sphere_.size * sphere_.size - dot(lateral, lateral);
        const Float half_chord = sqrt(max(half_chord_squared, 0.0f));
        // A ray that starts inside hits at once.
        const Float t = m.t + max(middle - half_chord, 0.0f);
        m.write_results(
            lanes & (half_chord_squared > 0.0f) & (middle + half_chord > 0.0f) & (t < m.t_end), t,
            hits);
        return Mask::from_bits(0);
    });
}

void SphereSurface::compute_gradients(const PointBatch& points, BatchVectors& normals) const {
    for (int offset = 0; offset < points.count; offset += width) {
        get_relative_position(points, sphere_, offset).store(normals, offset);
    }
}

void SphereSurface::evaluate_materials(const PointBatch& points,
                                       MaterialSampleBatch& samples) const {
    for (int offset = 0; offset < points.count; offset += width) {
        samples.set(offset, compute_color(sphere_, points, offset), shape_specular,
                    shape_roughness);
    }
}

}  // namespace sunlit::kernel
