// Polygon triangulation. Readers store each polygon as a fan, which is correct if it is convex;
// once all positions are known, concave polygons are triangulated in place.
#pragma once

#include <span>
#include <sunlit/mesh.hpp>

#include "core/io/file/input_file.hpp"

namespace sunlit {

/// Consecutive polygons with the same vertex count.
struct PolygonRun {
    std::uint32_t first_triangle;
    std::uint32_t vertex_count;
    std::uint32_t count;

    [[nodiscard]] std::uint32_t get_end_triangle() const {
        return first_triangle + count * (vertex_count - 2);
    }
};

/// Appends the fan of a polygon whose vertex `i` has the index `vertex(i)`.
template <class GetIndex>
void append_fan(std::size_t vertex_count, const GetIndex& vertex, Buffer<Triangle>& triangles) {
    for (std::size_t i = 2; i < vertex_count; ++i) {
        triangles.emplace_back() = {vertex(0), vertex(i - 1), vertex(i)};
    }
}

/// Records the polygon whose fan ends before triangle `end`, unless it is a triangle or less.
inline void record_polygon(std::size_t vertex_count, std::size_t end, Buffer<PolygonRun>& runs) {
    if (vertex_count <= 3) {
        return;
    }
    const auto first = static_cast<std::uint32_t>(end - (vertex_count - 2));
    if (!runs.empty() && runs.back().vertex_count == vertex_count &&
        runs.back().get_end_triangle() == first) {
        ++runs.back().count;
    } else {
        runs.emplace_back() = {first, static_cast<std::uint32_t>(vertex_count), 1};
    }
}

/// Appends the triangles of strips, each of which ends at `no_index` or with the list.
void append_strips(std::span<const std::uint32_t> indices, Buffer<Triangle>& triangles);

/// Replaces the fans that do not cover their polygons. The runs count triangles from `offset`.
void triangulate_polygons(const InputFile& source, std::span<const PolygonRun> runs,
                          std::size_t offset, Mesh& mesh);

}  // namespace sunlit
