// A brute-force ray tracer in double precision, and the fixtures that compare renders with it.
#pragma once

#include <gtest/gtest.h>

#include <sunlit/sunlit.hpp>

namespace sunlit::test {

struct ExactHit {
    double t = Bounds::infinity;
    int triangle = -1;
    Vec3 normal;
    double second = 0;
    double third = 0;
};

/// Intersects every triangle's plane, and tests its edges.
inline ExactHit trace_exactly(const Mesh& mesh, Vec3 origin, Vec3 direction, int ignored = -1,
                              double t_min = 0) {
    ExactHit nearest;
    for (int i = 0; i < int(mesh.triangles.size()); ++i) {
        const auto get_vertex = [&](int k) {
            return to_vec3(mesh.positions[mesh.triangles[i][k]]) + (mesh.origin - origin);
        };
        const Vec3 a = get_vertex(0);
        const Vec3 normal = cross(get_vertex(1) - a, get_vertex(2) - a);
        const double t = dot(a, normal) / dot(direction, normal);
        if (i == ignored || !(t > t_min && t < nearest.t)) {
            continue;
        }
        const Vec3 offset = direction * t - a;
        const double second = dot(cross(offset, get_vertex(2) - a), normal) / dot(normal, normal);
        const double third = dot(cross(get_vertex(1) - a, offset), normal) / dot(normal, normal);
        if (second >= 0 && third >= 0 && second + third <= 1) {
            nearest = {t, i, normalize(normal), second, third};
        }
    }
    return nearest;
}

struct ExactPixel {
    ExactHit hit;
    double brightness = 0;
};

/// The `plain` preset at a point of the image, in pixels from its top left corner.
inline ExactPixel shade_exactly(const Mesh& mesh, const View& view, const RenderOptions& options,
                                double x, double y) {
    const Vec3 aside =
        (view.right * (x - options.width / 2.0) - view.up * (y - options.height / 2.0)) *
        view.pixel_size;
    const Vec3 origin = view.orthographic ? view.position + aside : view.position;
    const Vec3 direction = view.orthographic ? view.forward : view.forward + aside;
    ExactHit hit = trace_exactly(mesh, origin, direction);
    hit.normal = dot(hit.normal, direction) > 0 ? -hit.normal : hit.normal;
    const double cosine = dot(hit.normal, view.sun_direction);
    const bool is_lit =
        cosine > 0 &&
        trace_exactly(mesh, origin + direction * hit.t, view.sun_direction, hit.triangle).triangle <
            0;
    return {hit, is_lit ? 255 * cosine : 0};
}

/// A render with all its AOVs.
struct Layers {
    RenderOptions options;
    View view;
    std::vector<std::array<std::uint8_t, 4>> pixels;
    std::vector<float> depth;
    std::vector<Float3> normal;
    std::vector<std::int32_t> id;
    std::vector<float> shadow;
    std::vector<std::int32_t> object;
    std::vector<std::int32_t> triangle;

    Layers(const Scene& scene, const RenderOptions& requested, const PrepareOptions& prepare)
        : options(requested),
          pixels(requested.width * requested.height),
          depth(pixels.size()),
          normal(pixels.size()),
          id(pixels.size()),
          shadow(pixels.size()),
          object(pixels.size()),
          triangle(pixels.size()) {
        const Canvas canvas{.pixels = pixels.data(),
                            .format = PixelFormat::rgba8,
                            .depth = depth.data(),
                            .normal = normal[0].data(),
                            .id = id.data(),
                            .shadow = shadow.data(),
                            .object = object.data(),
                            .triangle = triangle.data()};
        view = render(PreparedScene(scene, prepare), options, canvas).view;
    }

    /// The pixel that shows a point.
    [[nodiscard]] int get_pixel_index(Vec3 point) const {
        const Vec3 offset = point - view.position;
        const double pixel = view.pixel_size * (view.orthographic ? 1 : dot(offset, view.forward));
        return int(options.height / 2.0 - dot(offset, view.up) / pixel) * options.width +
               int(options.width / 2.0 + dot(offset, view.right) / pixel);
    }
    [[nodiscard]] std::array<std::uint8_t, 4> get_pixel(Vec3 point) const {
        return pixels.at(get_pixel_index(point));
    }
};

/// Runs a test once for each instruction set that this CPU has.
class EachIsa : public testing::TestWithParam<std::string> {
protected:
    static Layers render_aovs(const Mesh& mesh, const RenderOptions& options) {
        return {scene_of(mesh), options, {GetParam()}};
    }
};

inline std::string get_isa_name(const testing::TestParamInfo<std::string>& isa) {
    std::string name = isa.param;
    std::erase(name, '.');
    return name;
}

#define SUNLIT_FOR_EACH_ISA(suite) \
    INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(available_isas()), get_isa_name)

}  // namespace sunlit::test
