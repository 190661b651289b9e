// The one BSDF: Lambert under a GGX microfacet layer, as in glTF's metallic-roughness model.
#pragma once

#include "core/kernel/march/lane_math.hpp"
#include "core/kernel/shade/environment.hpp"
#include "core/kernel/shade/material.hpp"

namespace sunlit::kernel {

/// The light that reaches a packet of points. Irradiances are divided by pi.
struct IncidentLight {
    Vector sun_irradiance;
    /// Multiplies the unoccluded environment.
    Float sky_visibility;
    /// All other light.
    Vector indirect_irradiance;
};

/// What mirror rays found. It replaces the fraction `weight` of the reflected environment.
struct TracedReflection {
    Vector radiance = Float3{};
    Float weight = 0;
};

struct ScatteredLight {
    /// Toward the viewer, premultiplied by opacity.
    Vector radiance;
    /// Of the light from behind the surface. Set only for an extended material.
    Vector transmittance;
};

SUNLIT_INLINE Vector reflect(const Vector& to_viewer, const Vector& normal) {
    return normal * (2.0f * dot(normal, to_viewer)) - to_viewer;
}

/// The standard deviation of the reflection lobe, in radians.
SUNLIT_INLINE Float compute_lobe_spread(Float roughness) { return roughness * roughness * 1.3f; }

/// The directional albedo of GGX is `scale * f0 + bias * f90` (Karis, "Physically based shading
/// on mobile", 2014).
struct SpecularAlbedo {
    Float scale;
    Float bias;

    SUNLIT_INLINE SpecularAlbedo(Float roughness, Float view_cosine) {
        const Float smoothness = 1.0f - roughness;
        const Float grazing = 1.0f - view_cosine;
        const Float grazing_cubed = grazing * grazing * grazing;
        const Float fresnel = fma(min(smoothness * smoothness, grazing_cubed * grazing_cubed),
                                  smoothness, fma(roughness, -0.0275f, 0.0425f));
        scale = fma(fresnel, -1.04f, fma(roughness, -0.572f, 1.04f));
        bias = max(fma(fresnel, 1.04f, fma(roughness, 0.022f, -0.04f)), 0);
    }
};

/// Pi times GGX's distribution and Smith's visibility term, in Hammon's approximation (2017).
SUNLIT_INLINE Float evaluate_ggx(Float roughness, Float view_cosine, Float light_cosine,
                                 Float half_cosine) {
    // The sun is not a point, so even a mirror's highlight has some width.
    const Float alpha = max(roughness * roughness, 0.02f);
    const Float spread = fma(half_cosine * half_cosine, fma(alpha, alpha, -1), 1);
    const Float masking = mix(2.0f * light_cosine * view_cosine, light_cosine + view_cosine, alpha);
    return 0.5f * alpha * alpha / fma(spread * spread, masking, 1e-12f);
}

/// `IsExtended` must be true if `material.is_extended` is.
template <bool IsExtended>
SUNLIT_INLINE ScatteredLight evaluate_bsdf(const Lighting& lighting, const MaterialPacket& material,
                                           const Vector& normal, const Vector& to_viewer,
                                           const IncidentLight& incident,
                                           const TracedReflection& traced = {}) {
    const Vector sun(lighting.sun_direction);
    const Float view_cosine = clamp(abs(dot(normal, to_viewer)), 0.01f, 1);
    const Float light_cosine = max(dot(normal, sun), 0);
    const Vector halfway = normalize(to_viewer + sun);
    const Float ggx =
        evaluate_ggx(material.roughness, view_cosine, light_cosine, dot(normal, halfway));
    const Float grazing = max(1.0f - dot(halfway, sun), 0);
    const Float schlick = grazing * grazing * grazing * grazing * grazing;

    const Float f0 = min(material.specular, 1) * 0.08f;
    const Float f90 = min(f0 * 25, 1);
    const SpecularAlbedo albedo(material.roughness, view_cosine);
    const Float reflectance = fma(albedo.scale, f0, albedo.bias * f90);
    const Float highlight = ggx * mix(f0, f90, schlick);

    Vector ambient = fma(evaluate_irradiance(lighting.environment, normal), incident.sky_visibility,
                         incident.indirect_irradiance);
    // The faint reflection of a rough dielectric is about as blurred as its diffuse light.
    Vector reflected = ambient;
    const Float sharpness =
        max(clamp((max_glossy_roughness - material.roughness) * 10, 0, 1) * f90, material.metallic);
    if (lighting.environment.levels != nullptr && any(sharpness > 0)) {
        const Vector radiance = evaluate_radiance(lighting.environment, reflect(to_viewer, normal),
                                                  compute_lobe_spread(material.roughness));
        reflected =
            mix(ambient, fma(radiance, incident.sky_visibility, incident.indirect_irradiance),
                sharpness);
    }
    if constexpr (!IsExtended) {
        return {fma(product(material.albedo, incident.sun_irradiance + ambient), 1.0f - reflectance,
                    fma(incident.sun_irradiance, highlight, reflected * reflectance)),
                Float3{}};
    }

    ambient = ambient * material.occlusion;
    reflected = mix(reflected * material.occlusion, traced.radiance, traced.weight);
    const Vector dielectric = fma(product(material.albedo, incident.sun_irradiance + ambient),
                                  (1.0f - reflectance) * (1.0f - material.transmission),
                                  fma(incident.sun_irradiance, highlight, reflected * reflectance));

    // Multiple scattering returns the energy that masking removes (Turquin, 2019).
    const Vector white(Float3{1, 1, 1});
    const Vector energy_gain = fma(material.albedo, 1.0f / (albedo.scale + albedo.bias) - 1, white);
    const Vector metal =
        product(energy_gain,
                product(reflected, fma(material.albedo, albedo.scale, white * albedo.bias)) +
                    product(incident.sun_irradiance, mix(material.albedo, white, schlick)) * ggx);
    return {fma(material.emission, lighting.exposure, mix(dielectric, metal, material.metallic)) *
                material.opacity,
            compute_transmittance(material, reflectance)};
}

}  // namespace sunlit::kernel
