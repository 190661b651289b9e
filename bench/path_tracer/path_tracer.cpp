#include "bench/path_tracer/path_tracer.hpp"

#include <numbers>

namespace sunlit::reference {
namespace {

using std::numbers::pi;

constexpr Vec3 white{1, 1, 1};

Vec3 multiply(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
Vec3 get_base_color(const Material& m) { return {m.color.r, m.color.g, m.color.b}; }

double sample_uniform(std::minstd_rand& random) {
    return double(random() - 1) / double(std::minstd_rand::max());
}

/// A direction at this cosine from `axis`, and at a random angle around it.
Vec3 sample_cone(Vec3 axis, double cosine, std::minstd_rand& random) {
    const Vec3 tangent =
        normalize(cross(axis, std::abs(axis.x) < 0.7 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
    const double angle = 2 * pi * sample_uniform(random);
    return axis * cosine + (tangent * std::cos(angle) + cross(axis, tangent) * std::sin(angle)) *
                               std::sqrt(1 - cosine * cosine);
}

double compute_schlick_weight(double cosine) {
    const double grazing = 1 - std::clamp(cosine, 0.0, 1.0);
    return grazing * grazing * grazing * grazing * grazing;
}

double compute_dielectric_fresnel(const Material& material, double cosine) {
    return std::lerp(0.08 * material.specular, std::min(2.0 * material.specular, 1.0),
                     compute_schlick_weight(cosine));
}

Vec3 compute_glass_transmittance(const Material& material, double cosine) {
    return get_base_color(material) *
           (material.transmission * (1 - compute_dielectric_fresnel(material, cosine)));
}

/// The BRDF of appendix B of the glTF specification.
struct Brdf {
    const Material& material;
    Vec3 normal;
    Vec3 to_viewer;
    double alpha;

    [[nodiscard]] double evaluate_distribution(Vec3 halfway) const {
        const double cosine = dot(normal, halfway);
        const double spread = cosine * cosine * (alpha * alpha - 1) + 1;
        return alpha * alpha / (pi * spread * spread);
    }

    /// Times the cosine to `to_light`.
    [[nodiscard]] Vec3 evaluate(Vec3 to_light) const {
        const double light_cosine = dot(normal, to_light);
        const double view_cosine = std::max(dot(normal, to_viewer), 1e-3);
        if (light_cosine <= 0) {
            return {};
        }
        const auto compute_masking = [&](double cosine) {
            return std::sqrt(alpha * alpha + (1 - alpha * alpha) * cosine * cosine);
        };
        const Vec3 halfway = normalize(to_viewer + to_light);
        const double specular = evaluate_distribution(halfway) * 0.5 /
                                (light_cosine * compute_masking(view_cosine) +
                                 view_cosine * compute_masking(light_cosine));
        const Vec3 color = get_base_color(material);
        const double fresnel = compute_dielectric_fresnel(material, dot(halfway, to_light));
        const Vec3 dielectric = color * ((1 - fresnel) * (1 - material.transmission) / pi) +
                                white * (fresnel * specular);
        const Vec3 metal =
            (color + (white - color) * compute_schlick_weight(dot(halfway, to_light))) * specular;
        return (dielectric * (1 - material.metallic) + metal * material.metallic) * light_cosine;
    }

    [[nodiscard]] double get_specular_probability() const {
        return std::max({0.1f, material.metallic, material.transmission});
    }

    [[nodiscard]] Vec3 sample(std::minstd_rand& random) const {
        const double quantile = sample_uniform(random);
        if (sample_uniform(random) >= get_specular_probability()) {
            return sample_cone(normal, std::sqrt(1 - quantile), random);
        }
        const Vec3 halfway = sample_cone(
            normal, std::sqrt((1 - quantile) / (1 + (alpha * alpha - 1) * quantile)), random);
        return halfway * (2 * dot(halfway, to_viewer)) - to_viewer;
    }

    [[nodiscard]] double compute_density(Vec3 to_light) const {
        const Vec3 halfway = normalize(to_viewer + to_light);
        return std::lerp(dot(normal, to_light) / pi,
                         evaluate_distribution(halfway) * std::abs(dot(normal, halfway)) /
                             (4 * dot(halfway, to_light)),
                         get_specular_probability());
    }
};

RTCRay make_ray(Vec3 origin, Vec3 direction) {
    return {.org_x = float(origin.x),
            .org_y = float(origin.y),
            .org_z = float(origin.z),
            .dir_x = float(direction.x),
            .dir_y = float(direction.y),
            .dir_z = float(direction.z),
            .tfar = std::numeric_limits<float>::infinity(),
            .mask = ~0U};
}

}  // namespace

PathTracer::PathTracer(const Scene& scene, const Lights& lights)
    : lights_(lights),
      ray_offset_(2e-6 * length(summarize(scene).bounds.size())),
      device_(rtcNewDevice(nullptr)),
      scene_(rtcNewScene(device_)) {
    for (const Object& object : scene.objects) {
        const Mesh& mesh = *std::get<std::shared_ptr<const Mesh>>(object.geometry);
        if (object.transform != Transform{} || mesh.origin != Vec3{} || mesh.materials.empty()) {
            throw Error("the reference takes only untransformed meshes that have materials");
        }
        has_glass_ |= std::ranges::any_of(mesh.materials, &Material::transmission);
        RTCGeometry geometry = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   mesh.positions.data(), 0, sizeof(Float3), mesh.positions.size());
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   mesh.triangles.data(), 0, sizeof(Triangle),
                                   mesh.triangles.size());
        rtcCommitGeometry(geometry);
        rtcAttachGeometryByID(scene_, geometry, meshes_.size());
        rtcReleaseGeometry(geometry);
        meshes_.push_back(&mesh);
    }
    rtcCommitScene(scene_);
}

PathTracer::~PathTracer() {
    rtcReleaseScene(scene_);
    rtcReleaseDevice(device_);
}

std::optional<PathTracer::Surface> PathTracer::intersect(Vec3 origin, Vec3 direction) const {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    RTCRayHit query{make_ray(origin, direction), {.geomID = RTC_INVALID_GEOMETRY_ID}};
    rtcIntersect1(scene_, &context, &query);
    const RTCHit& hit = query.hit;
    if (hit.geomID == RTC_INVALID_GEOMETRY_ID) {
        return std::nullopt;
    }
    const Mesh& mesh = *meshes_[hit.geomID];
    Vec3 face_normal = normalize({hit.Ng_x, hit.Ng_y, hit.Ng_z});
    face_normal = dot(face_normal, direction) > 0 ? -face_normal : face_normal;
    Vec3 normal = face_normal;
    if (!mesh.normals.empty()) {
        const Triangle& indices =
            (mesh.normal_indices.empty() ? mesh.triangles : mesh.normal_indices)[hit.primID];
        normal = normalize(to_vec3(mesh.normals[indices[0]]) * (1 - hit.u - hit.v) +
                           to_vec3(mesh.normals[indices[1]]) * hit.u +
                           to_vec3(mesh.normals[indices[2]]) * hit.v);
        normal = dot(normal, face_normal) < 0 ? -normal : normal;
    }
    return Surface{
        origin + direction * query.ray.tfar, face_normal, normal,
        &mesh.materials[mesh.material_indices.empty() ? 0 : mesh.material_indices[hit.primID]]};
}

Vec3 PathTracer::compute_transmittance(Vec3 origin, Vec3 direction) const {
    if (!has_glass_) {
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        RTCRay ray = make_ray(origin, direction);
        rtcOccluded1(scene_, &context, &ray);
        return ray.tfar < 0 ? Vec3{} : white;
    }
    Vec3 transmittance = white;
    while (const std::optional<Surface> surface = intersect(origin, direction)) {
        if (surface->material->transmission == 0) {
            return {};
        }
        transmittance = multiply(
            transmittance,
            compute_glass_transmittance(*surface->material, -dot(surface->normal, direction)));
        origin = surface->position - surface->face_normal * ray_offset_;
    }
    return transmittance;
}

Vec3 PathTracer::sample_radiance(Vec3 origin, Vec3 direction, std::minstd_rand& random) const {
    // After a rough bounce, smooth surfaces count as rough: caustics would never converge.
    constexpr double min_indirect_alpha = 0.2;
    constexpr int first_roulette_depth = 3;
    Vec3 radiance;
    Vec3 throughput = white;
    double min_alpha = 0.02;
    for (int depth = 0;; ++depth) {
        const std::optional<Surface> surface = intersect(origin, direction);
        if (!surface) {
            return radiance + multiply(throughput, lights_.evaluate_environment(direction));
        }
        const Material& material = *surface->material;
        const double alpha = std::max<double>(material.roughness * material.roughness, min_alpha);
        const Brdf brdf{material, surface->normal, -direction, alpha};
        origin = surface->position + surface->face_normal * ray_offset_;

        const double min_sun_cosine = std::cos(radians(lights_.sun_radius_degrees));
        const Vec3 to_sun = sample_cone(
            lights_.sun_direction, std::lerp(min_sun_cosine, 1.0, sample_uniform(random)), random);
        Vec3 emitted{material.emission.r, material.emission.g, material.emission.b};
        if (dot(to_sun, surface->face_normal) > 0) {
            emitted =
                emitted + multiply(multiply(brdf.evaluate(to_sun), lights_.sun_irradiance * pi),
                                   compute_transmittance(origin, to_sun));
        }
        radiance = radiance + multiply(throughput, emitted);

        const double pass_probability = 0.85 * material.transmission;
        if (sample_uniform(random) < pass_probability) {
            throughput = multiply(throughput, compute_glass_transmittance(
                                                  material, -dot(surface->normal, direction)) /
                                                  pass_probability);
            origin = surface->position - surface->face_normal * ray_offset_;
            continue;
        }
        direction = brdf.sample(random);
        if (dot(direction, surface->face_normal) <= 0 || dot(direction, surface->normal) <= 0) {
            return radiance;
        }
        throughput =
            multiply(throughput, brdf.evaluate(direction) /
                                     (brdf.compute_density(direction) * (1 - pass_probability)));
        min_alpha = std::max(min_alpha, std::min(2 * alpha - 0.02, min_indirect_alpha));
        if (depth >= first_roulette_depth) {
            const double survival =
                std::min(std::max({throughput.x, throughput.y, throughput.z}), 0.95);
            if (sample_uniform(random) >= survival) {
                return radiance;
            }
            throughput = throughput / survival;
        }
    }
}

}  // namespace sunlit::reference
