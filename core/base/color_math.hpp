// Arithmetic on linear colors.
#pragma once

#include <sunlit/math.hpp>

namespace sunlit {

constexpr Color operator+(Color a, Color b) { return {a.r + b.r, a.g + b.g, a.b + b.b}; }
constexpr Color operator*(Color a, Color b) { return {a.r * b.r, a.g * b.g, a.b * b.b}; }
constexpr Color operator*(Color a, float s) { return {a.r * s, a.g * s, a.b * s}; }
constexpr Color& operator+=(Color& a, Color b) { return a = a + b; }

constexpr Color mix_colors(Color a, Color b, float weight) { return a * (1 - weight) + b * weight; }

constexpr float compute_luminance(Color color) {
    return 0.2126f * color.r + 0.7152f * color.g + 0.0722f * color.b;
}

/// Rises smoothly from 0 at `from` to 1 at `to`, which may be the lower of the two.
constexpr float compute_smoothstep(float from, float to, float value) {
    const float t = std::clamp((value - from) / (to - from), 0.0f, 1.0f);
    return t * t * (3 - 2 * t);
}

}  // namespace sunlit
