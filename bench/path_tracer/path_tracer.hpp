// A brute-force path tracer on Embree: the reference for sunlit's lighting. It shares no shading
// code with sunlit, and reads only the constant factors of materials.
#pragma once

#include <embree3/rtcore.h>

#include <random>
#include <sunlit/sunlit.hpp>
#include <vector>

namespace sunlit::reference {

struct Lights {
    Vec3 sun_direction;
    /// What a white surface that faces the sun reflects.
    Vec3 sun_irradiance;
    double sun_radius_degrees;
    /// The radiance from a unit direction.
    Vec3 (*evaluate_environment)(Vec3 direction);
};

class PathTracer {
public:
    /// Every object of `scene` must be a mesh with the identity transform. It must outlive this.
    PathTracer(const Scene& scene, const Lights& lights);
    PathTracer(const PathTracer&) = delete;
    PathTracer& operator=(const PathTracer&) = delete;
    ~PathTracer();

    /// One unbiased sample of the radiance that arrives at `origin` from a unit `direction`.
    [[nodiscard]] Vec3 sample_radiance(Vec3 origin, Vec3 direction, std::minstd_rand& random) const;

private:
    struct Surface {
        Vec3 position;
        /// Both face the ray.
        Vec3 face_normal;
        Vec3 normal;
        const Material* material;
    };

    [[nodiscard]] std::optional<Surface> intersect(Vec3 origin, Vec3 direction) const;
    [[nodiscard]] Vec3 compute_transmittance(Vec3 origin, Vec3 direction) const;

    std::vector<const Mesh*> meshes_;
    Lights lights_;
    double ray_offset_;
    bool has_glass_ = false;
    RTCDevice device_;
    RTCScene scene_;
};

}  // namespace sunlit::reference
