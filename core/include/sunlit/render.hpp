// Turning a scene into an image.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <sunlit/counters.hpp>
#include <sunlit/error.hpp>
#include <sunlit/image.hpp>
#include <sunlit/scene.hpp>
#include <vector>

namespace sunlit {

/// The instruction sets that this build has and this CPU runs, the best first.
std::vector<std::string> available_isas();

struct PrepareOptions {
    /// One of `available_isas()`; empty means the best.
    std::string isa;
    /// Takes over ten times as long to build a better BVH, which pays when very many rays follow.
    bool thorough = false;
    /// Objects that share a mesh are instances of one BVH. Copies render faster, so the smallest
    /// shared meshes are copied instead, up to this many triangles in all. 0 copies none.
    std::uint64_t flattening_budget = 500'000;
};

/// A scene with its acceleration structures. It never changes, copies share it, and any number
/// of threads may render it at once.
class PreparedScene {
public:
    /// Throws Error if the scene is malformed or has nothing to draw.
    explicit PreparedScene(const Scene& scene, const PrepareOptions& options = {});
    /// Also frees the positions and indices of each mesh that nothing outside `scene` shares, as
    /// the build consumes them. That lowers the peak memory by about 18 bytes a triangle.
    explicit PreparedScene(Scene&& scene, const PrepareOptions& options = {});

    /// The count of triangles with finite vertices and some area, over all instances.
    [[nodiscard]] std::uint64_t triangles() const;
    [[nodiscard]] Bounds bounds() const;
    [[nodiscard]] std::string isa() const;

    /// Renders compute smooth normals and mipmaps on first use. This computes them all now, so that
    /// every render with these options takes the same time.
    void warm_up(const RenderOptions& options) const;

    struct Data;

private:
    std::shared_ptr<const Data> data_;
};

/// The view that a render really used, in the scene's own coordinates.
struct View {
    Vec3 position;
    Vec3 target;
    /// Unit vectors.
    Vec3 right;
    Vec3 up;
    Vec3 forward;
    Vec3 sun_direction;
    bool orthographic = false;
    /// The height of a pixel: at depth 1 in perspective, at any depth when orthographic.
    double pixel_size = 0;
    /// A pixel's width over its height.
    double pixel_aspect = 1;
    /// From the center of the image to the principal point: right and down, in pixels.
    std::array<double, 2> center_offset{};
};

/// Resolves automatic framing and the sun without rendering. Throws Error on bad options.
View view_of(const PreparedScene& scene, const RenderOptions& options);

struct RenderControl {
    /// Called with the finished fraction, by one thread at a time. Returning false cancels the
    /// render, which then throws Cancelled.
    std::function<bool(double)> progress;
    WarningHandler warn;
    /// Fills `RenderReport::counters` and `tile_seconds`.
    bool measure = false;
};

struct RenderReport {
    View view;
    /// Whether any camera ray hit the model.
    bool saw_model = false;
    WorkCounters counters;
    std::vector<double> tile_seconds;
};

/// Renders into the caller's memory. Throws Error on bad options.
RenderReport render(const PreparedScene& scene, const RenderOptions& options, const Canvas& canvas,
                    const RenderControl& control = {});

/// Renders a new image: `rgba8` if the background is transparent, else `rgb8`.
Image render(const PreparedScene& scene, const RenderOptions& options,
             const RenderControl& control = {});

}  // namespace sunlit
