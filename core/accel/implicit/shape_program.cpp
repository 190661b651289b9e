#include "core/accel/implicit/shape_program.hpp"

#include <algorithm>

namespace sunlit {
namespace {

using kernel::ShapeInstruction;
using Opcode = ShapeInstruction::Code;

/// The steepest slope between neighbors on a grid over the bounds, with room for what lies
/// between.
double measure_max_gradient(const CustomShape& custom) {
    constexpr int side = 32;
    constexpr int count = side * side * side;
    const Vec3 size = custom.bounds.size();
    // Sample 0 is at each grid point, and samples 1 to 3 a short way from it along each axis.
    const Vec3 offset = size / (8 * side);
    std::vector<float> values[4];
    std::vector<float> coordinates[3];
    for (int sample = 0; sample < 4; ++sample) {
        for (int axis = 0, period = 1; axis < 3; ++axis, period *= side) {
            coordinates[axis].resize(count);
            const double start =
                custom.bounds.lower[axis] + (sample == axis + 1 ? offset[axis] : 0);
            for (int i = 0; i < count; ++i) {
                // The irrational jitter keeps the grid from falling in step with a periodic shape.
                const double jitter =
                    0.85 * std::fmod(i * std::sqrt(2.0 + axis * (axis + 1) / 2.0), 1.0);
                coordinates[axis][i] =
                    float(start + (i / period % side + jitter) * size[axis] / side);
            }
        }
        values[sample].resize(count);
        custom.distance(count, coordinates[0].data(), coordinates[1].data(), coordinates[2].data(),
                        values[sample].data());
    }
    std::vector<double> slopes;
    for (int i = 0; i < count; ++i) {
        const auto along = [&](int axis) {
            return (double(values[axis + 1][i]) - values[0][i]) / offset[axis];
        };
        const double slope = length({along(0), along(1), along(2)});
        if (std::isfinite(slope) && slope > 0) {
            slopes.push_back(slope);
        }
    }
    if (slopes.empty()) {
        return 1;
    }
    // The very steepest are left out, since they may straddle a jump or a pole.
    const auto steep = slopes.end() - 1 - std::ptrdiff_t(slopes.size() / 2000);
    std::nth_element(slopes.begin(), steep, slopes.end());
    return 1.1 * *steep;
}

struct ShapeCompiler {
    Vec3 origin;
    double scale;
    std::vector<ShapeInstruction> instructions;

    [[nodiscard]] Float3 to_local(Vec3 point) const { return to_float3((point - origin) * scale); }
    [[nodiscard]] float scale_length(double length) const { return float(length * scale); }

    [[nodiscard]] ShapeInstruction make_instruction(const Sphere& s) const {
        return {
            .code = Opcode::sphere, .center = to_local(s.centre), .size = scale_length(s.radius)};
    }
    [[nodiscard]] ShapeInstruction make_instruction(const Box& s) const {
        const Vec3 core = s.size / 2 - Vec3{s.rounding, s.rounding, s.rounding};
        return {.code = Opcode::box,
                .center = to_local(s.centre),
                .vector = to_float3(core * scale),
                .rounding = scale_length(s.rounding)};
    }
    [[nodiscard]] ShapeInstruction make_instruction(const Torus& s) const {
        return {.code = Opcode::torus,
                .center = to_local(s.centre),
                .vector = to_float3(normalize(s.axis)),
                .size = scale_length(s.major_radius),
                .rounding = scale_length(s.minor_radius)};
    }
    [[nodiscard]] ShapeInstruction make_instruction(const Plane& s) const {
        const Vec3 normal = normalize(s.normal);
        const Vec3 nearest = origin + normal * dot(s.point - origin, normal);
        return {.code = Opcode::plane, .center = to_local(nearest), .vector = to_float3(normal)};
    }
    [[nodiscard]] ShapeInstruction make_instruction(const Mandelbulb& s) const {
        return {.code = Opcode::mandelbulb,
                .center = to_local(s.centre),
                .size = scale_length(s.scale),
                .power = s.power,
                .iterations = s.iterations};
    }
    [[nodiscard]] ShapeInstruction make_instruction(const MengerSponge& s) const {
        // Smaller holes than these would be lost in the rounding of floats.
        return {.code = Opcode::menger_sponge,
                .center = to_local(s.centre),
                .size = scale_length(s.size / 2),
                .iterations = std::min(s.iterations, 12)};
    }
    [[nodiscard]] ShapeInstruction make_instruction(const CustomShape& s) const {
        return {.code = Opcode::custom,
                .center = to_local(s.bounds.centre()),
                .vector = to_float3(s.bounds.size() * (scale / 2)),
                .size = scale_length(1),
                .function = &s.distance,
                .function_center = to_float3(s.bounds.centre()),
                .max_gradient = float(s.max_gradient ? *s.max_gradient : measure_max_gradient(s))};
    }
    [[nodiscard]] ShapeInstruction make_instruction(const Combination& s) const {
        const Opcode code = s.operation == Operation::unite       ? Opcode::unite
                            : s.operation == Operation::intersect ? Opcode::intersect
                                                                  : Opcode::subtract;
        return {.code = code, .rounding = scale_length(s.blend)};
    }

    void add(const Shape& shape, const std::optional<Color>& inherited) {
        ShapeInstruction instruction =
            std::visit([&](const auto& form) { return make_instruction(form); }, shape.form);
        instruction.color = shape.color ? shape.color : inherited;
        const auto* combination = std::get_if<Combination>(&shape.form);
        if (combination == nullptr) {
            instructions.push_back(instruction);
            return;
        }
        for (const Shape& part : combination->parts) {
            add(part, instruction.color);
            if (&part != combination->parts.data()) {
                instructions.push_back(instruction);
            }
        }
    }
};

void collect_components(const Shape& shape, const std::optional<Color>& inherited,
                        std::vector<ShapeComponent>& components) {
    const auto* combination = std::get_if<Combination>(&shape.form);
    if (combination == nullptr || combination->operation != Operation::unite ||
        combination->blend > 0) {
        components.push_back({&shape, inherited});
        return;
    }
    for (const Shape& part : combination->parts) {
        collect_components(part, shape.color ? shape.color : inherited, components);
    }
}

}  // namespace

std::vector<ShapeComponent> split_components(const Shape& shape) {
    std::vector<ShapeComponent> components;
    collect_components(shape, std::nullopt, components);
    return components;
}

std::vector<ShapeInstruction> compile_shape(const ShapeComponent& component, Vec3 origin,
                                            double scale) {
    ShapeCompiler compiler{origin, scale};
    compiler.add(*component.shape, component.color);
    return std::move(compiler.instructions);
}

}  // namespace sunlit
