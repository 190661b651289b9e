#include "core/io/scene_file/field_tables.hpp"

#include <climits>
#include <format>

namespace sunlit {
namespace {

constexpr Range seed_range{0, INT_MAX};
constexpr Range non_negative_range{0};
constexpr Range iterations_range{0, max_fractal_iterations};

enum class FieldType : std::uint8_t {
    unite,
    intersect,
    subtract,
    sphere,
    box,
    torus,
    plane,
    mandelbulb,
    menger,
    terrain,
    cloud,
};

FieldType parse_field_type(const Table& table, const std::string& word) {
    const Names<FieldType> names{{"union", "intersection", "difference", "sphere", "box", "torus",
                                  "plane", "mandelbulb", "menger", "terrain", "cloud"}};
    FieldType type{};
    table.with_error_context("type", [&] { type = names.parse(word); });
    return type;
}

Sphere read_sphere(Table& table) {
    Sphere sphere;
    assign(sphere.centre, table.get_vector("center"));
    assign(sphere.radius, table.get_number("radius", positive_range));
    return sphere;
}

Box read_box(Table& table) {
    Box box;
    assign(box.centre, table.get_vector("center"));
    assign(box.size, table.get_extent("size"));
    assign(box.rounding, table.get_number("rounding", non_negative_range));
    return box;
}

Torus read_torus(Table& table) {
    Torus torus;
    assign(torus.centre, table.get_vector("center"));
    assign(torus.axis, table.get_direction("axis"));
    assign(torus.major_radius, table.get_number("major_radius", positive_range));
    assign(torus.minor_radius, table.get_number("minor_radius", positive_range));
    return torus;
}

Plane read_plane(Table& table) {
    Plane plane;
    assign(plane.point, table.get_vector("point"));
    assign(plane.normal, table.get_direction("normal"));
    return plane;
}

Mandelbulb read_mandelbulb(Table& table) {
    Mandelbulb bulb;
    assign(bulb.centre, table.get_vector("center"));
    // `scale` is taken: it is part of every object's transform.
    assign(bulb.scale, table.get_number("radius", positive_range));
    assign(bulb.power, table.get_integer("power", {2, 16}));
    assign(bulb.iterations, table.get_integer("iterations", iterations_range));
    return bulb;
}

MengerSponge read_menger(Table& table) {
    MengerSponge sponge;
    assign(sponge.centre, table.get_vector("center"));
    assign(sponge.size, table.get_number("size", positive_range));
    assign(sponge.iterations, table.get_integer("iterations", iterations_range));
    return sponge;
}

Terrain read_terrain(Table& table) {
    Terrain terrain;
    assign(terrain.seed, table.get_integer("seed", seed_range));
    assign(terrain.height, table.get_number("height", positive_range));
    assign(terrain.feature_size, table.get_number("feature_size", positive_range));
    assign(terrain.octaves, table.get_integer("octaves", {1, max_terrain_octaves}));
    assign(terrain.roughness, table.get_number("roughness", unit_range));
    assign(terrain.ridges, table.get_number("ridges", unit_range));
    terrain.water_level = table.get_number("water_level");
    terrain.visibility = table.get_number("visibility", positive_range);
    assign(terrain.palette, read_palette(table));
    return terrain;
}

Cloud read_cloud(Table& table, Preset preset) {
    Cloud cloud;
    assign(cloud.centre, table.get_vector("center"));
    assign(cloud.size, table.get_extent("size"));
    assign(cloud.seed, table.get_integer("seed", seed_range));
    assign(cloud.density, table.get_number("density", non_negative_range));
    assign(cloud.billows, table.get_number("billows", unit_range));
    assign(cloud.color, table.get_color("color", preset));
    cloud.threshold = table.get_number("threshold", unit_range);
    return cloud;
}

Shape read_shape(Table& table, FieldType type, Preset preset, int depth);

Combination read_combination(Table& table, Operation operation, Preset preset, int depth) {
    if (depth > max_shape_depth) {
        table.fail("type", std::format("shapes may nest at most {} deep", max_shape_depth));
    }
    Combination combination{.operation = operation};
    assign(combination.blend, table.get_number("blend", non_negative_range));
    for (Table& part : table.get_tables("part")) {
        const std::optional<std::string> type = part.get_text("type");
        if (!type) {
            part.fail("type", R"(this part needs a type, such as type = "sphere")");
        }
        combination.parts.push_back(
            read_shape(part, parse_field_type(part, *type), preset, depth + 1));
        part.reject_unknown_keys();
    }
    return combination;
}

Shape read_shape(Table& table, FieldType type, Preset preset, int depth) {
    const std::optional<Color> color = table.get_color("color", preset);
    switch (type) {
        case FieldType::unite:
            return {read_combination(table, Operation::unite, preset, depth), color};
        case FieldType::intersect:
            return {read_combination(table, Operation::intersect, preset, depth), color};
        case FieldType::subtract:
            return {read_combination(table, Operation::subtract, preset, depth), color};
        case FieldType::sphere:
            return {read_sphere(table), color};
        case FieldType::box:
            return {read_box(table), color};
        case FieldType::torus:
            return {read_torus(table), color};
        case FieldType::plane:
            return {read_plane(table), color};
        case FieldType::mandelbulb:
            return {read_mandelbulb(table), color};
        case FieldType::menger:
            return {read_menger(table), color};
        default:
            table.fail("type", "terrain and clouds cannot be parts; give each its own [[object]]");
    }
}

}  // namespace

Field read_field(Table& table, const std::string& type, Preset preset) {
    switch (const FieldType chosen = parse_field_type(table, type)) {
        case FieldType::terrain:
            return read_terrain(table);
        case FieldType::cloud:
            return read_cloud(table, preset);
        default:
            return read_shape(table, chosen, preset, 1);
    }
}

std::optional<Palette> read_palette(Table& table) {
    return table.get_choice("palette", Names<Palette>{{"alpine", "desert", "atlas"}});
}

}  // namespace sunlit
