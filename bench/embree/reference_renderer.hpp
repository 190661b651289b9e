// Another ray tracer that renders sunlit's `plain` frame. Each is a separate module, because Embree
// 3 and 4 export the same symbols but must be timed in one process.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <sunlit/query.hpp>
#include <vector>

namespace sunlit::bench {

struct ReferenceFrame {
    int width;
    int height;
    /// In perspective, and relative to the mesh's origin.
    View view;
    /// How far shadow rays start from the surface.
    float shadow_offset;
};

/// A reference renderer's acceleration structure over a Scene, which must outlive it.
class ReferenceScene {
public:
    virtual ~ReferenceScene() = default;

    /// The ray APIs with which it can render a frame.
    [[nodiscard]] virtual std::vector<std::string> get_modes() const = 0;
    /// One byte a pixel. Rows are `pad_to_tile(width)` long, and there are `pad_to_tile(height)` of
    /// them.
    virtual void render(const std::string& mode, const ReferenceFrame& frame,
                        std::uint8_t* gray) const = 0;

    /// The ray APIs with which it can trace incoherent rays, whose origins are relative to the
    /// mesh's.
    [[nodiscard]] virtual std::vector<std::string> get_query_modes() const = 0;
    /// Fills `hits`, or `blocked` if that is null. Normals need not be of unit length.
    virtual void query(const std::string& mode, std::span<const Ray> rays, Hit* hits,
                       std::uint8_t* blocked) const = 0;

    static constexpr int pad_to_tile(int pixels) { return (pixels + 31) / 32 * 32; }
};

/// From the fastest build to the fastest traversal.
enum class BuildQuality : std::uint8_t { low, medium, high };

struct ReferenceRenderer {
    std::string name;
    /// Every object must be a mesh; a transformed one becomes an instance. A mesh without triangles
    /// becomes spheres of its `point_radius`.
    std::unique_ptr<ReferenceScene> (*build)(const Scene& scene, BuildQuality quality);
};

/// The renderers that were found when the project was configured.
std::vector<ReferenceRenderer> load_reference_renderers();

}  // namespace sunlit::bench
