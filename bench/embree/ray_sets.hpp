// Seeded rays for timing ray queries.
#pragma once

#include <random>
#include <sunlit/query.hpp>
#include <vector>

namespace sunlit::bench {

inline Vec3 make_random_direction(std::mt19937& random) {
    std::normal_distribution<double> normal;
    return normalize({normal(random), normal(random), normal(random)});
}

/// From anywhere over the middle of the scene, where the model stands on its ground, to anywhere.
inline std::vector<Ray> make_random_rays(const PreparedScene& scene, std::size_t count = 500'000) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> spread(-0.25, 0.25);
    const Vec3 size = scene.bounds().size();
    std::vector<Ray> rays(count);
    for (Ray& ray : rays) {
        const Vec3 offset{size.x * spread(random), 2 * size.y * spread(random),
                          size.z * spread(random)};
        ray = {scene.bounds().centre() + offset, to_float3(make_random_direction(random))};
    }
    return rays;
}

/// One cosine-weighted bounce from what every other pixel of every other row sees.
inline std::vector<Ray> make_diffuse_rays(const PreparedScene& scene,
                                          const RenderOptions& options) {
    const View view = view_of(scene, options);
    std::vector<Ray> camera_rays;
    for (int y = 0; y < options.height; y += 2) {
        for (int x = 0; x < options.width; x += 2) {
            const Vec3 offset =
                view.right * (x - options.width / 2.0) - view.up * (y - options.height / 2.0);
            camera_rays.push_back(
                {view.position, to_float3(view.forward + offset * view.pixel_size)});
        }
    }
    std::vector<Hit> hits(camera_rays.size());
    intersect(scene, camera_rays, hits);

    std::mt19937 random(2);

    std::vector<Ray> rays;
    for (std::size_t i = 0; i < hits.size(); ++i) {
        if (hits[i].triangle != no_index) {
            const Vec3 direction = to_vec3(camera_rays[i].direction);
            const Vec3 normal = to_vec3(hits[i].normal) *
                                -std::copysign(1, dot(direction, to_vec3(hits[i].normal)));
            rays.push_back(
                hits[i].spawn_ray(to_float3(normalize(normal + make_random_direction(random)))));
        }
    }
    return rays;
}

}  // namespace sunlit::bench
