#include "core/scene/parts/submesh.hpp"

#include <algorithm>
#include <span>

namespace sunlit {
namespace {

using IndexList = std::vector<std::uint32_t>;

/// Renumbers `indices` from 0 without gaps, and returns the old index of each new one.
IndexList compact_indices(std::span<std::uint32_t> indices) {
    std::uint32_t min_index = no_index;
    std::uint32_t max_index = 0;
    for (const std::uint32_t index : indices) {
        min_index = std::min(min_index, index);
        max_index = index == no_index ? max_index : std::max(max_index, index);
    }
    if (min_index == no_index) {
        return {};
    }
    // A part's vertices are usually contiguous, which a table handles in linear time.
    const bool is_dense = max_index - min_index <= 8 * indices.size();
    IndexList table(is_dense ? max_index - min_index + 1 : 0, no_index);
    IndexList sources;
    if (!is_dense) {
        sources.assign_range(indices);
        std::erase(sources, no_index);
        std::ranges::sort(sources);
        sources.erase(std::ranges::unique(sources).begin(), sources.end());
    }
    for (std::uint32_t& index : indices) {
        if (index == no_index) {
            continue;
        }
        if (is_dense && table[index - min_index] == no_index) {
            table[index - min_index] = sources.size();
            sources.push_back(index);
        }
        index = is_dense ? table[index - min_index]
                         : std::ranges::lower_bound(sources, index) - sources.begin();
    }
    return sources;
}

IndexList compact_indices(Buffer<Triangle>& triangles) {
    return compact_indices(
        {reinterpret_cast<std::uint32_t*>(triangles.data()), 3 * triangles.size()});
}

template <class Array>
Array gather_elements(const Array& source, const IndexList& indices) {
    Array result(source.empty() ? 0 : indices.size());
    for (std::size_t index = 0; index < result.size(); ++index) {
        result[index] = source[indices[index]];
    }
    return result;
}

}  // namespace

Mesh extract_submesh(const Mesh& mesh, std::size_t begin, std::size_t end) {
    const auto slice = [&]<class Array>(const Array& array) {
        return array.empty() ? Array() : Array(array.begin() + begin, array.begin() + end);
    };
    Mesh result{.name = mesh.name, .origin = mesh.origin, .is_flat_shaded = mesh.is_flat_shaded};
    result.triangles = slice(mesh.triangles);
    result.normal_indices = slice(mesh.normal_indices);
    result.uv_indices = slice(mesh.uv_indices);
    result.material_indices = slice(mesh.material_indices);

    const IndexList vertices = compact_indices(result.triangles);
    result.positions = gather_elements(mesh.positions, vertices);
    result.secondary_uvs = gather_elements(mesh.secondary_uvs, vertices);
    result.colors = gather_elements(mesh.colors, vertices);
    result.normals = gather_elements(mesh.normals, mesh.normal_indices.empty()
                                                       ? vertices
                                                       : compact_indices(result.normal_indices));
    const IndexList uvs = mesh.uv_indices.empty() ? vertices : compact_indices(result.uv_indices);
    result.uvs = gather_elements(mesh.uvs, uvs);
    const IndexList materials = mesh.material_indices.empty()
                                    ? IndexList{0}
                                    : compact_indices(std::span(result.material_indices));
    result.materials = gather_elements(mesh.materials, materials);
    result.material_names = gather_elements(mesh.material_names, materials);

    auto range = std::ranges::lower_bound(mesh.parts, begin, {}, &PartRange::first_triangle);
    for (; range != mesh.parts.end() && range->first_triangle < end; ++range) {
        result.parts.emplace_back(range->part,
                                  static_cast<std::uint32_t>(range->first_triangle - begin));
    }
    return result;
}

}  // namespace sunlit
