// Linear images of small scenes whose radiance is known.
#pragma once

#include <gtest/gtest.h>

#include <sunlit/sunlit.hpp>
#include <vector>

#include "tests/render/reference.hpp"

namespace sunlit::test {

/// Appends the quad `center` +- `u` +- `v`, which faces cross(u, v), with a material of its own.
/// Its texture has `u` to the right and `v` up.
inline void add_quad(Mesh& mesh, Vec3 center, Vec3 u, Vec3 v, const Material& material) {
    const std::uint32_t first = mesh.positions.size();
    for (const Float2 sign : {Float2{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}) {
        mesh.positions.push_back(to_float3(center + u * sign[0] + v * sign[1]));
        mesh.uvs.push_back({(1 + sign[0]) / 2, (1 - sign[1]) / 2});
    }
    mesh.triangles.push_back({first, first + 1, first + 2});
    mesh.triangles.push_back({first, first + 2, first + 3});
    mesh.material_indices.insert(mesh.material_indices.end(), 2, mesh.materials.size());
    mesh.materials.push_back(material);
}

/// A square at this height that faces up, with this half-width. North is up in its texture.
inline void add_floor(Mesh& mesh, double height, double radius, const Material& material) {
    add_quad(mesh, {0, height, 0}, {radius, 0, 0}, {0, 0, -radius}, material);
}

/// A cube with outward faces. The top is its third face.
inline void add_cube(Mesh& mesh, Vec3 center, double radius, const Material& material) {
    const Vec3 axes[] = {{radius, 0, 0}, {0, radius, 0}, {0, 0, radius}};
    for (int axis = 0; axis < 3; ++axis) {
        add_quad(mesh, center + axes[axis], axes[(axis + 1) % 3], axes[(axis + 2) % 3], material);
        add_quad(mesh, center - axes[axis], axes[(axis + 2) % 3], axes[(axis + 1) % 3], material);
    }
}

inline Material make_lambertian(Color color) { return {.color = color, .specular = 0}; }
inline Material make_emitter(Color radiance) {
    return {.color = {}, .specular = 0, .emission = radiance};
}

inline std::shared_ptr<const Texture> make_texture(int width, const std::vector<Rgba8>& texels) {
    return std::make_shared<const Texture>(
        Texture{width, int(texels.size()) / width, {texels.begin(), texels.end()}});
}

inline std::shared_ptr<const EnvironmentImage> make_uniform_environment(float radiance) {
    return std::make_shared<const EnvironmentImage>(
        EnvironmentImage{8, 4, Buffer<Color>(32, {radiance, radiance, radiance})});
}

/// Straight down on the square from -2 to 2, with x to the right. There is no light at all.
inline RenderOptions make_dark_top_view(int side = 16) {
    return {.width = side,
            .height = side,
            .camera = {.position = Vec3{0, 2 / std::tan(radians(15)), 0},
                       .target = Vec3{},
                       .orthographic = true},
            .sun = {Vec3{0, 1, 0}, Color{}},
            .background = Background{},
            .ground = false,
            .environment = {make_uniform_environment(0)},
            .exposure = 0};
}

struct RadianceImage {
    int width;
    int height;
    View view;
    std::vector<std::array<float, 4>> pixels;

    [[nodiscard]] int get_index(Vec3 point) const {
        const Vec3 offset = point - view.position;
        const double size = view.pixel_size * (view.orthographic ? 1 : dot(offset, view.forward));
        return int(height / 2.0 - dot(offset, view.up) / size) * width +
               int(width / 2.0 + dot(offset, view.right) / size);
    }
    [[nodiscard]] Color get_color(Vec3 point) const {
        const auto& pixel = pixels.at(get_index(point));
        return {pixel[0], pixel[1], pixel[2]};
    }
};

inline testing::AssertionResult is_near(Color actual, Color expected, float tolerance = 0.005f) {
    for (int channel = 0; channel < 3; ++channel) {
        if (!(std::abs(actual[channel] - expected[channel]) <= tolerance)) {
            return testing::AssertionFailure()
                   << "channel " << channel << " is " << actual[channel] << ", expected "
                   << expected[channel] << " +- " << tolerance;
        }
    }
    return testing::AssertionSuccess();
}

class RadianceTest : public testing::TestWithParam<std::string> {
protected:
    /// `canvas` may ask for layers too.
    static RadianceImage render_radiance(const Scene& scene, const RenderOptions& options,
                                         Canvas canvas = {}) {
        RadianceImage image{options.width, options.height};
        image.pixels.resize(std::size_t(options.width) * options.height);
        canvas.pixels = image.pixels.data();
        canvas.format = PixelFormat::rgba_float;
        image.view = render(PreparedScene(scene, {GetParam()}), options, canvas).view;
        return image;
    }
    static RadianceImage render_radiance(const Mesh& mesh, const RenderOptions& options,
                                         const Canvas& canvas = {}) {
        return render_radiance(scene_of(mesh), options, canvas);
    }
};

}  // namespace sunlit::test
