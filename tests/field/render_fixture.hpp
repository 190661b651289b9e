// Rendering a small scene with all its layers, and exact answers to hold them against.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <sunlit/render.hpp>

namespace sunlit::field_test {

inline constexpr double miss = std::numeric_limits<double>::infinity();

struct Ray {
    Vec3 origin;
    /// One unit of depth.
    Vec3 direction;

    [[nodiscard]] Vec3 get_point(double depth) const { return origin + direction * depth; }
};

struct Pixel {
    Ray ray;
    double depth;
    Vec3 normal;
    int id;
    double shadow;
    /// In linear light, or under `plain` the diffuse term.
    Color color;

    [[nodiscard]] bool is_hit() const { return depth < miss; }
    [[nodiscard]] Vec3 get_position() const { return ray.get_point(depth); }
};

inline RenderOptions make_view_options(Vec3 from, Vec3 target, int side = 160) {
    return {.width = side,
            .height = side,
            .preset = Preset::plain,
            .camera = {.position = from, .target = target},
            .sun = {.direction = normalize({-0.5, 0.8, 0.4})}};
}

inline Scene make_scene(std::initializer_list<Field> fields) {
    Scene scene;
    for (const Field& field : fields) {
        scene.objects.push_back({.geometry = field});
    }
    return scene;
}

inline std::vector<Pixel> render_aovs(const Scene& scene, const RenderOptions& options,
                                      const std::string& isa = "") {
    const int count = options.width * options.height;
    std::vector<std::array<float, 4>> colors(count);
    std::vector<float> depth(count);
    std::vector<Float3> normal(count);
    std::vector<std::int32_t> id(count);
    std::vector<float> shadow(count);
    const View view = render(PreparedScene(scene, {isa}), options,
                             Canvas{.pixels = colors.data(),
                                    .format = PixelFormat::rgba_float,
                                    .depth = depth.data(),
                                    .normal = normal[0].data(),
                                    .id = id.data(),
                                    .shadow = shadow.data()})
                          .view;
    std::vector<Pixel> pixels;
    for (int i = 0; i < count; ++i) {
        const int row = i / options.width;
        const Vec3 lateral = (view.right * (i % options.width + 0.5 - options.width / 2.0) -
                              view.up * (row + 0.5 - options.height / 2.0)) *
                             view.pixel_size;
        const Ray ray = view.orthographic ? Ray{view.position + lateral, view.forward}
                                          : Ray{view.position, view.forward + lateral};
        pixels.push_back({ray,
                          depth[i],
                          to_vec3(normal[i]),
                          id[i],
                          shadow[i],
                          {colors[i][0], colors[i][1], colors[i][2]}});
    }
    return pixels;
}

template <class Predicate>
int count_pixels(const std::vector<Pixel>& pixels, const Predicate& predicate) {
    return int(std::count_if(pixels.begin(), pixels.end(), predicate));
}
inline int count_hits(const std::vector<Pixel>& pixels) {
    return count_pixels(pixels, [](const Pixel& p) { return p.is_hit(); });
}

inline double compute_angle_degrees(Vec3 a, Vec3 b) {
    return std::atan2(length(cross(a, b)), dot(a, b)) / radians(1);
}

inline double intersect_sphere(const Ray& ray, Vec3 center, double radius) {
    const double middle =
        dot(center - ray.origin, ray.direction) / dot(ray.direction, ray.direction);
    const double off = length(ray.get_point(middle) - center);
    const double depth = middle - std::sqrt(radius * radius - off * off) / length(ray.direction);
    return depth > 0 ? depth : miss;
}

using Implicit = std::function<double(Vec3)>;

/// The first depth at which `f` is negative, by even steps and then bisection.
inline double find_first_root(const Implicit& f, const Ray& ray, double near, double far,
                              int steps = 400) {
    const double step = (far - near) / steps;
    for (int i = 1; i <= steps; ++i) {
        double inside = near + i * step;
        if (f(ray.get_point(inside)) < 0) {
            double half = step / 2;
            for (int round = 0; round < 30; ++round, half /= 2) {
                inside -= f(ray.get_point(inside - half)) < 0 ? half : 0;
            }
            return inside;
        }
    }
    return miss;
}

inline Shape make_custom_shape(const Implicit& f, Bounds bounds,
                               std::optional<double> max_gradient = {}) {
    const auto batch = [f](std::size_t count, const float* x, const float* y, const float* z,
                           float* values) {
        for (std::size_t i = 0; i < count; ++i) {
            values[i] = float(f({x[i], y[i], z[i]}));
        }
    };
    return {CustomShape{batch, bounds, max_gradient}};
}

inline Shape make_combination(Operation operation, std::vector<Shape> parts, double blend = 0) {
    return {Combination{operation, blend, std::move(parts)}};
}

inline HeightMap make_height_map(int columns, int rows,
                                 const std::function<double(int, int)>& height) {
    HeightGrid grid{columns, rows};
    for (int i = 0; i < columns * rows; ++i) {
        grid.values.push_back(float(height(i % columns, i / columns)));
    }
    return {.grid = std::make_shared<const HeightGrid>(std::move(grid))};
}

/// Points spread evenly over the unit sphere, along a Fibonacci spiral.
inline Mesh make_sphere_points(int count) {
    Mesh cloud;
    for (int i = 0; i < count; ++i) {
        const double y = 1 - (2 * i + 1.0) / count;
        const double ring = std::sqrt(1 - y * y);
        const double angle = i * radians(137.50776405);
        cloud.positions.push_back(to_float3({ring * std::cos(angle), y, ring * std::sin(angle)}));
    }
    return cloud;
}

inline double get_hills_height(double x, double z) {
    return 0.15 * std::sin(3 * x) * std::cos(2 * z);
}
inline Vec3 get_hills_normal(Vec3 p) {
    return normalize({-0.45 * std::cos(3 * p.x) * std::cos(2 * p.z), 1,
                      0.3 * std::sin(3 * p.x) * std::sin(2 * p.z)});
}
inline double get_height_over_hills(Vec3 p) { return p.y - get_hills_height(p.x, p.z); }
inline constexpr Bounds hills_bounds{{-4, -1, -4}, {4, 1, 4}};

inline std::string get_error_message(const Scene& scene) {
    try {
        const PreparedScene prepared(scene);
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

}  // namespace sunlit::field_test
