// A scene as plain data: objects, and the view that its file asks for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <sunlit/fields.hpp>
#include <sunlit/georeference.hpp>
#include <sunlit/mesh.hpp>
#include <sunlit/options.hpp>
#include <variant>
#include <vector>

namespace sunlit {

/// The axis that points to the sky. North is -Z when Y is up, and +Y when Z is up; it is +Z for -Y,
/// -Y for -Z, and -Z for either X.
enum class Up : std::uint8_t { y, z, x, negative_x, negative_y, negative_z };

/// The rotation whose columns are east, up and south.
constexpr Transform get_up_frame(Up up) {
    constexpr std::array<Transform, 6> frames{{{},
                                               {.y = {0, 0, 1}, .z = {0, -1, 0}},
                                               {.x = {0, -1, 0}, .y = {1, 0, 0}},
                                               {.x = {0, 1, 0}, .y = {-1, 0, 0}},
                                               {.y = {0, -1, 0}, .z = {0, 0, -1}},
                                               {.y = {0, 0, -1}, .z = {0, 1, 0}}}};
    return frames[static_cast<std::size_t>(up)];
}

struct Object {
    /// Meshes are shared, so that placing one many times, or copying a scene, is cheap.
    std::variant<std::shared_ptr<const Mesh>, Field> geometry;
    Transform transform;
    /// Replaces the geometry's own materials and colors.
    std::optional<Material> material;
    /// The parent of the mesh's own parts, if it has any. When null, the object is a part by
    /// itself.
    std::shared_ptr<const Part> part;
};

struct Scene {
    std::vector<Object> objects;
    Up up = Up::y;
    /// What a scene file says about the image; otherwise the defaults.
    RenderOptions options;
    /// Every file that was read to make the scene, textures included.
    std::vector<std::filesystem::path> sources;
    /// Set if the inputs have map coordinates.
    std::optional<Georeference> georeference;
    /// The up axis of the program that exported the file, if it is known. Only `--up auto` uses it.
    std::optional<Up> up_hint;
    /// The cameras that the file holds.
    std::vector<NamedCamera> cameras;
};

/// Sets `scene.up`. A georeferenced scene stays upright: with Z up it moves to its map coordinates,
/// and with Y up its first input moves to the origin. Any other scene keeps its coordinates.
void set_up_axis(Scene& scene, Up up);

/// A scene with one mesh or point cloud in it.
Scene scene_of(Mesh mesh, Up up = Up::y);

/// What is in a scene, in its own coordinates.
struct Summary {
    /// Those with finite corners and some area.
    std::uint64_t triangles = 0;
    std::uint64_t points = 0;
    double area = 0;
    Bounds bounds;
};

/// Throws Error if a mesh's arrays do not fit together.
Summary summarize(const Scene& scene);

}  // namespace sunlit
