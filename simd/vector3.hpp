// A three-component vector in each lane.
#pragma once

#include <array>
#include <cstddef>

#include "simd/lanes.hpp"

namespace sunlit::simd {

template <int N>
struct Vectors {
    using Scalar = Lanes<float, N>;
    Scalar x;
    Scalar y;
    Scalar z;

    Vectors() = default;
    SUNLIT_INLINE Vectors(Scalar a, Scalar b, Scalar c) : x(a), y(b), z(c) {}
    SUNLIT_INLINE Vectors(const std::array<float, 3>& v) : x(v[0]), y(v[1]), z(v[2]) {}

    /// From, or into, three arrays that hold x, y and z.
    template <class Planes>
    SUNLIT_INLINE static Vectors load(const Planes& planes, std::ptrdiff_t offset) {
        return {Scalar::load(planes[0] + offset), Scalar::load(planes[1] + offset),
                Scalar::load(planes[2] + offset)};
    }
    template <class Planes>
    SUNLIT_INLINE void store(Planes& planes, std::ptrdiff_t offset) const {
        x.store(planes[0] + offset);
        y.store(planes[1] + offset);
        z.store(planes[2] + offset);
    }

    SUNLIT_INLINE friend Vectors operator+(const Vectors& a, const Vectors& b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    SUNLIT_INLINE friend Vectors operator-(const Vectors& a, const Vectors& b) {
        return {a.x - b.x, a.y - b.y, a.z - b.z};
    }
    SUNLIT_INLINE friend Vectors operator*(const Vectors& a, Scalar s) {
        return {a.x * s, a.y * s, a.z * s};
    }
    /// Component by component.
    SUNLIT_INLINE friend Vectors product(const Vectors& a, const Vectors& b) {
        return {a.x * b.x, a.y * b.y, a.z * b.z};
    }
    /// a * s + b.
    SUNLIT_INLINE friend Vectors fma(const Vectors& a, Scalar s, const Vectors& b) {
        return {fma(a.x, s, b.x), fma(a.y, s, b.y), fma(a.z, s, b.z)};
    }
    SUNLIT_INLINE friend Scalar dot(const Vectors& a, const Vectors& b) {
        return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
    }
    /// Accurate even for nearly parallel vectors.
    SUNLIT_INLINE friend Vectors cross(const Vectors& a, const Vectors& b) {
        return {difference_of_products(a.y, b.z, a.z, b.y),
                difference_of_products(a.z, b.x, a.x, b.z),
                difference_of_products(a.x, b.y, a.y, b.x)};
    }
    SUNLIT_INLINE friend Scalar length(const Vectors& a) { return sqrt(dot(a, a)); }
    /// A zero vector stays zero.
    SUNLIT_INLINE friend Vectors normalize(const Vectors& a) {
        return a * (1.0f / sqrt(max(dot(a, a), 1e-37f)));
    }
    SUNLIT_INLINE friend Vectors abs(const Vectors& a) { return {abs(a.x), abs(a.y), abs(a.z)}; }
    SUNLIT_INLINE friend Vectors min(const Vectors& a, const Vectors& b) {
        return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
    }
    SUNLIT_INLINE friend Vectors max(const Vectors& a, const Vectors& b) {
        return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
    }
    SUNLIT_INLINE friend Vectors select(LaneMask<N> mask, const Vectors& a, const Vectors& b) {
        return {select(mask, a.x, b.x), select(mask, a.y, b.y), select(mask, a.z, b.z)};
    }
};

using Vector = Vectors<width>;
using Vector8 = Vectors<8>;

}  // namespace sunlit::simd
