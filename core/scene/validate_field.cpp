#include "core/scene/validate_field.hpp"

#include <format>
#include <sunlit/error.hpp>
#include <sunlit/mesh.hpp>

namespace sunlit {
namespace {

/// Lengths between these keep their squares within a double, and their ratios within a float.
constexpr double min_length = 1e-18;
constexpr double max_length = 1e18;

/// Checks the parameters of one thing, and names it in messages.
struct ParameterValidator {
    const char* owner;

    void check_range(const char* name, double value, double min_value, double max_value) const {
        if (!(value >= min_value && value <= max_value)) {
            throw Error(std::format("{}: {} is {}; use a number from {} to {}", owner, name, value,
                                    min_value, max_value));
        }
    }
    void check_finite(const char* name, double value) const {
        check_range(name, value, -max_length, max_length);
    }
    void check_positive(const char* name, double value) const {
        if (!(value > 0)) {
            throw Error(std::format("{}: {} is {}; use a number above 0", owner, name, value));
        }
        check_range(name, value, min_length, max_length);
    }
    void check_finite(const char* name, Vec3 v) const {
        for (int axis = 0; axis < 3; ++axis) {
            check_finite(name, v[axis]);
        }
    }
    void check_positive(const char* name, Vec3 v) const {
        for (int axis = 0; axis < 3; ++axis) {
            check_positive(name, v[axis]);
        }
    }
    void check_direction(const char* name, Vec3 v) const {
        check_finite(name, v);
        if (length(v) < min_length) {
            throw Error(std::format("{}: {} is zero; give it a direction", owner, name));
        }
    }
    void check_color(const Color& value) const {
        for (int channel = 0; channel < 3; ++channel) {
            check_range("color", value[channel], 0, 1000);
        }
    }
};

double get_min_side(Vec3 size) { return std::min({size.x, size.y, size.z}); }

class ShapeValidator {
public:
    void check(const Shape& shape) {
        if (++part_count_ > max_shape_parts) {
            throw Error(
                std::format("a shape has more than the limit of {} parts; split it into "
                            "several objects",
                            max_shape_parts));
        }
        if (shape.color) {
            ParameterValidator{"shape"}.check_color(*shape.color);
        }
        std::visit(*this, shape.form);
    }

    void operator()(const Sphere& sphere) const {
        const ParameterValidator validator{"sphere"};
        validator.check_finite("center", sphere.centre);
        validator.check_positive("radius", sphere.radius);
    }
    void operator()(const Box& box) const {
        const ParameterValidator validator{"box"};
        validator.check_finite("center", box.centre);
        validator.check_positive("size", box.size);
        validator.check_range("rounding", box.rounding, 0, get_min_side(box.size) / 2);
    }
    void operator()(const Torus& torus) const {
        const ParameterValidator validator{"torus"};
        validator.check_finite("center", torus.centre);
        validator.check_direction("axis", torus.axis);
        validator.check_positive("major_radius", torus.major_radius);
        validator.check_positive("minor_radius", torus.minor_radius);
    }
    void operator()(const Plane& plane) const {
        const ParameterValidator validator{"plane"};
        validator.check_finite("point", plane.point);
        validator.check_direction("normal", plane.normal);
    }
    void operator()(const Mandelbulb& bulb) const {
        const ParameterValidator validator{"mandelbulb"};
        validator.check_finite("center", bulb.centre);
        validator.check_positive("scale", bulb.scale);
        validator.check_range("power", bulb.power, 2, 16);
        validator.check_range("iterations", bulb.iterations, 1, max_fractal_iterations);
    }
    void operator()(const MengerSponge& sponge) const {
        const ParameterValidator validator{"Menger sponge"};
        validator.check_finite("center", sponge.centre);
        validator.check_positive("size", sponge.size);
        validator.check_range("iterations", sponge.iterations, 0, max_fractal_iterations);
    }
    void operator()(const CustomShape& custom) const {
        const ParameterValidator validator{"custom shape"};
        if (!custom.distance) {
            throw Error("custom shape: there is no distance function; set one");
        }
        validator.check_finite("a corner of its bounds", custom.bounds.lower);
        validator.check_positive("the size of its bounds", custom.bounds.size());
        validator.check_positive("max_gradient", custom.max_gradient.value_or(1));
    }
    void operator()(const Combination& combination) {
        if (++depth_ > max_shape_depth) {
            throw Error(
                std::format("shapes are nested more than the limit of {} deep; list parts "
                            "side by side instead",
                            max_shape_depth));
        }
        if (combination.parts.empty()) {
            throw Error("a combination of shapes has no parts; give it at least one");
        }
        ParameterValidator{"combination"}.check_range("blend", combination.blend, 0, max_length);
        for (const Shape& part : combination.parts) {
            check(part);
        }
        --depth_;
    }

private:
    int depth_ = 0;
    int part_count_ = 0;
};

void validate_kind(const Shape& shape) { ShapeValidator().check(shape); }

void validate_kind(const HeightMap& map) {
    const ParameterValidator validator{"height map"};
    if (map.grid == nullptr) {
        throw Error("height map: there is no grid; set one");
    }
    const HeightGrid& grid = *map.grid;
    validate_height_map_size("height map", grid.columns, grid.rows);
    if (grid.values.size() != std::size_t(grid.columns) * grid.rows) {
        throw Error(std::format("height map: a {}x{} grid has {} values", grid.columns, grid.rows,
                                grid.values.size()));
    }
    validator.check_positive("the cell size", map.cell_width);
    validator.check_positive("the cell size", map.cell_depth);
    validator.check_finite("the height scale", map.height_scale);
    for (const float value : map.palette_range.value_or(std::array<float, 2>{})) {
        validator.check_finite("palette_range", value);
    }
    if (map.drape) {
        const Texture* const texture = map.drape->texture.get();
        if (texture == nullptr || std::min(texture->width, texture->height) < 1 ||
            texture->texels.size() != std::size_t(texture->width) * texture->height) {
            throw Error("height map: the drape needs a texture with width x height texels");
        }
        for (int axis = 0; axis < 2; ++axis) {
            validator.check_finite("the drape's top_left", map.drape->top_left[axis]);
            validator.check_positive("the drape's size", std::abs(map.drape->bottom_right[axis] -
                                                                  map.drape->top_left[axis]));
        }
    }
}

void validate_kind(const Terrain& terrain) {
    const ParameterValidator validator{"terrain"};
    const double size = terrain.feature_size;
    validator.check_positive("feature_size", size);
    validator.check_range("height", terrain.height, size / 1e4, size * 100);
    validator.check_range("octaves", terrain.octaves, 1, max_terrain_octaves);
    validator.check_range("roughness", terrain.roughness, 0, 0.7);
    validator.check_range("ridges", terrain.ridges, 0, 1);
    validator.check_finite("water_level", terrain.water_level.value_or(0));
    validator.check_range("visibility", terrain.visibility.value_or(size), size / 1000,
                          size * 1000);
}

void validate_kind(const Cloud& cloud) {
    const ParameterValidator validator{"cloud"};
    validator.check_finite("center", cloud.centre);
    validator.check_positive("size", cloud.size);
    for (int axis = 0; axis < 3; ++axis) {
        validator.check_range("size", cloud.size[axis], 0, get_min_side(cloud.size) * 1000);
    }
    validator.check_range("density", cloud.density, 0, 1e6);
    validator.check_range("billows", cloud.billows, 0, 1);
    validator.check_color(cloud.color);
    validator.check_range("threshold", cloud.threshold.value_or(0.5), 0.001, 0.999);
}

}  // namespace

void validate_height_map_size(const std::string& name, std::int64_t columns, std::int64_t rows) {
    if (std::min(columns, rows) < 2 || std::max(columns, rows) > max_height_map_side ||
        std::size_t(columns * rows) > max_primitives) {
        throw Error(
            std::format("{}: has {}x{} samples; each side needs 2 to {}, and the limit is "
                        "{} in all",
                        name, columns, rows, max_height_map_side, max_primitives));
    }
}

void validate_relief(double cells) {
    constexpr double max_relief = 1e9;
    if (!(cells <= max_relief)) {
        throw Error(
            std::format("height map: it is {:.3g} cells tall, and the limit is {:g}; lower the "
                        "height scale, or mark missing samples as no-data",
                        cells, max_relief));
    }
}

void validate_field(const Field& field) {
    std::visit([](const auto& kind) { validate_kind(kind); }, field);
}

}  // namespace sunlit
