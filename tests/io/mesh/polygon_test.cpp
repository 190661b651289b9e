// Triangles cover a polygon exactly if none faces backwards and their areas add up to its own.
#include <format>
#include <random>

#include "core/io/mesh/ear_clipping.hpp"
#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

using Outline = std::vector<Float2>;

double compute_shoelace_area(const Outline& outline) {
    double twice = 0;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Float2& next = outline[(i + 1) % outline.size()];
        twice += double{outline[i][0]} * next[1] - double{outline[i][1]} * next[0];
    }
    return twice / 2;
}

void expect_exact_cover(const Outline& outline) {
    const auto triangles = clip_ears(outline);
    ASSERT_TRUE(triangles);
    ASSERT_EQ(triangles.value().size(), outline.size() - 2);
    double area = 0;
    for (const Triangle& t : triangles.value()) {
        area += std::abs(compute_shoelace_area({outline[t[0]], outline[t[1]], outline[t[2]]}));
    }
    EXPECT_NEAR(area, compute_shoelace_area(outline), 1e-9 * area);
}

Float2 from_polar(double radius, double angle) {
    return {float(radius * std::cos(angle)), float(radius * std::sin(angle))};
}

/// A row of columns on a grid, which is full of vertices in line with each other.
Outline make_random_histogram(std::mt19937& random, int columns) {
    Outline outline;
    for (const float side : {1.0f, -1.0f}) {
        for (int i = 0; i < columns; ++i) {
            const float x = side > 0 ? float(i) : float(columns - i);
            const float y = -side * float(1 + random() % 4);
            outline.insert(outline.end(), {{x, y}, {x + side, y}});
        }
    }
    std::rotate(outline.begin(), outline.begin() + random() % outline.size(), outline.end());
    return outline;
}

TEST(Polygons, RandomStarsAndHistogramsAreCovered) {
    for (unsigned seed = 0; seed < 300; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        Outline star(4 + seed % 60);
        for (std::size_t i = 0; i < star.size(); ++i) {
            star[i] = from_polar(1 + random() % 100, radians(360.0 * i / star.size()));
        }
        expect_exact_cover(star);
        expect_exact_cover(make_random_histogram(random, 1 + seed % 20));
    }
}

TEST(Polygons, HolesJoinedByBridgeEdgesStayOpen) {
    Outline frame{{0, 0},  {2, 2},  {2, 4},  {4, 4}, {4, 2}, {2, 2},  {0, 0},  {12, 0},
                  {12, 6}, {10, 4}, {10, 2}, {8, 2}, {8, 4}, {10, 4}, {12, 6}, {0, 6}};
    for (std::size_t start = 0; start < frame.size(); ++start) {
        std::rotate(frame.begin(), frame.begin() + 1, frame.end());
        expect_exact_cover(frame);
    }
}

TEST(Polygons, AHugeSpiralAndCombStayWithinTheStepLimit) {
    constexpr int half = 25'000;
    Outline spiral(2 * half);
    for (int i = 0; i < half; ++i) {
        const double angle = i * 0.02;
        spiral[i] = from_polar(13 + angle, angle);
        spiral[2 * half - 1 - i] = from_polar(10 + angle, angle);
    }
    expect_exact_cover(spiral);
    std::mt19937 random(1);
    expect_exact_cover(make_random_histogram(random, half / 2));
}

TEST(Polygons, KeepTheirWindingAndAttributesInAnyPlane) {
    for (const char* const vertex_format :
         {"v {0} {1} 0\n", "v {1} {0} 0\n", "v 0 {0} {1}\n", "v {0} 0 {1}\n"}) {
        std::string text;
        for (const Float2& vertex : Outline{{-1, 0}, {0, 1}, {1, 0}, {0, 6}}) {
            text += format_dynamic(vertex_format, vertex[0], vertex[1]) + "vn 0 0 1\n";
        }
        const LoadResult actual = read_bytes(read_obj, text + "vn 0 0 1\nf 1//1 2//2 3//3 4//4\n");
        EXPECT_EQ(actual.summary.area, 5) << vertex_format;
        EXPECT_EQ(actual.mesh().normal_indices, actual.mesh().triangles);
        for (const auto& [a, b, c] : actual.mesh().triangles) {
            EXPECT_EQ((b - a + 4) % 4 + (c - b + 4) % 4 + (a - c + 4) % 4, 4);
        }
    }
}

}  // namespace
}  // namespace sunlit::test
