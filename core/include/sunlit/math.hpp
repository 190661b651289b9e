// Vectors, boxes, colors and transforms.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace sunlit {

/// Compact storage for vertex data.
using Float2 = std::array<float, 2>;
using Float3 = std::array<float, 3>;

/// A position or direction in the input's own coordinates and units.
struct Vec3 {
    double x = 0;
    double y = 0;
    double z = 0;

    constexpr double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    constexpr double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    friend constexpr bool operator==(const Vec3&, const Vec3&) = default;
};

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3 operator*(Vec3 a, double s) { return {a.x * s, a.y * s, a.z * s}; }
constexpr Vec3 operator/(Vec3 a, double s) { return {a.x / s, a.y / s, a.z / s}; }
constexpr double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 normalize(Vec3 a) { return a / length(a); }
inline bool is_finite(Vec3 a) {
    return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}
constexpr Vec3 to_vec3(const Float3& a) { return {a[0], a[1], a[2]}; }
constexpr Float3 to_float3(Vec3 a) {
    return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z)};
}
constexpr double radians(double degrees) { return degrees * (3.14159265358979323846 / 180); }

/// An axis-aligned box; empty until it has grown around a point.
struct Bounds {
    static constexpr double infinity = std::numeric_limits<double>::infinity();
    Vec3 lower{infinity, infinity, infinity};
    Vec3 upper{-infinity, -infinity, -infinity};

    [[nodiscard]] constexpr bool empty() const { return !(lower.x <= upper.x); }
    [[nodiscard]] constexpr Vec3 centre() const { return (lower + upper) / 2; }
    [[nodiscard]] constexpr Vec3 size() const { return upper - lower; }
    /// Corner 0 to 7; bits 0, 1 and 2 pick the upper x, y and z.
    [[nodiscard]] constexpr Vec3 corner(int index) const {
        return {(index & 1) != 0 ? upper.x : lower.x, (index & 2) != 0 ? upper.y : lower.y,
                (index & 4) != 0 ? upper.z : lower.z};
    }
    constexpr void grow(const Bounds& other) {
        for (int axis = 0; axis < 3; ++axis) {
            lower[axis] = std::min(lower[axis], other.lower[axis]);
            upper[axis] = std::max(upper[axis], other.upper[axis]);
        }
    }
    constexpr void grow(Vec3 point) { grow(Bounds{point, point}); }
};

/// An affine map: the images of the three axes, and of the origin.
struct Transform {
    Vec3 x{1, 0, 0};
    Vec3 y{0, 1, 0};
    Vec3 z{0, 0, 1};
    Vec3 translation;

    [[nodiscard]] constexpr Vec3 vector(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
    [[nodiscard]] constexpr Vec3 point(Vec3 p) const { return vector(p) + translation; }
    [[nodiscard]] constexpr double determinant() const { return dot(x, cross(y, z)); }
    /// Where a surface normal goes; not of unit length.
    [[nodiscard]] constexpr Vec3 normal(Vec3 n) const {
        const Vec3 scaled = cross(y, z) * n.x + cross(z, x) * n.y + cross(x, y) * n.z;
        return determinant() < 0 ? -scaled : scaled;
    }
    friend constexpr bool operator==(const Transform&, const Transform&) = default;
};

/// `inner` first, then `outer`.
constexpr Transform operator*(const Transform& outer, const Transform& inner) {
    return {outer.vector(inner.x), outer.vector(inner.y), outer.vector(inner.z),
            outer.point(inner.translation)};
}

/// The determinant of `transform` must not be 0.
constexpr Transform invert_transform(const Transform& transform) {
    const Vec3 a = cross(transform.y, transform.z) / transform.determinant();
    const Vec3 b = cross(transform.z, transform.x) / transform.determinant();
    const Vec3 c = cross(transform.x, transform.y) / transform.determinant();
    Transform inverse{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}};
    inverse.translation = -inverse.vector(transform.translation);
    return inverse;
}

/// A color in linear light; 1 is white.
struct Color {
    float r = 0;
    float g = 0;
    float b = 0;

    constexpr float operator[](int channel) const {
        return channel == 0 ? r : channel == 1 ? g : b;
    }
    friend constexpr bool operator==(const Color&, const Color&) = default;
};

/// The sRGB transfer curve, for values from 0 to 1.
inline float srgb_to_linear(float v) {
    return v <= 0.04045f ? v / 12.92f : std::pow((v + 0.055f) / 1.055f, 2.4f);
}
inline float linear_to_srgb(float v) {
    return v <= 0.0031308f ? v * 12.92f : 1.055f * std::pow(v, 1 / 2.4f) - 0.055f;
}

}  // namespace sunlit
