#include "core/io/mesh/vertices.hpp"

#include <format>
#include <numeric>

#include "core/io/mesh/point_attributes.hpp"
#include "parallel/pool.hpp"

namespace sunlit {

Vec3 choose_origin(std::size_t count, const std::function<Vec3(std::size_t)>& position) {
    constexpr std::size_t max_sample_count = 255;
    const std::size_t sample_count = std::min(count, max_sample_count);
    std::array<std::vector<double>, 3> axes;
    for (std::size_t i = 0; i < sample_count; ++i) {
        // Scanners store invalid returns at zero.
        const Vec3 point = position(i * count / sample_count);
        for (int axis = 0; axis < 3 && is_finite(point) && point != Vec3{}; ++axis) {
            axes[axis].push_back(point[axis]);
        }
    }
    if (axes[0].empty()) {
        return {};
    }
    // Quantiles, because survey data often holds a few outliers at zero.
    Vec3 median;
    double spread = 0;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double>& values = axes[axis];
        std::sort(values.begin(), values.end());
        const std::size_t outlier_count = values.size() / 8;
        median[axis] = values[values.size() / 2];
        spread =
            std::max(spread, values[values.size() - 1 - outlier_count] - values[outlier_count]);
    }
    Vec3 origin;
    for (int axis = 0; axis < 3; ++axis) {
        origin[axis] = std::abs(median[axis]) > 8 * spread ? median[axis] : 0;
    }
    return origin;
}

void check_count(const InputFile& source, std::uint64_t count, std::string_view element_name) {
    if (count > max_primitives) {
        source.fail(std::format("{} {} are more than the limit of {}", count, element_name,
                                max_primitives));
    }
}

void drop_baked_colors(Mesh& mesh) {
    const auto has_texture = [](const Material& material) { return material.texture != nullptr; };
    if (!mesh.materials.empty() && !mesh.uvs.empty() && !mesh.triangles.empty() &&
        std::all_of(mesh.materials.begin(), mesh.materials.end(), has_texture)) {
        mesh.colors = Buffer<Rgba8>();
    }
}

std::size_t count_invalid_vertices(const Mesh& mesh) {
    const auto count_invalid = [&](std::size_t begin, std::size_t end) {
        std::uint32_t invalid_count = 0;
        for (std::size_t i = begin; i < end; ++i) {
            const Float3& p = mesh.positions[i];
            // Times zero, an infinity becomes NaN and all else zero.
            invalid_count += std::isnan(p[0] * 0 + p[1] * 0 + p[2] * 0) ? 1 : 0;
        }
        return invalid_count;
    };
    const auto counts = parallel::map_chunks(mesh.positions.size(), 1 << 16, count_invalid);
    return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

void report_invalid_vertices(const InputFile& source, std::size_t invalid_count,
                             std::size_t vertex_count, const WarningHandler& warn) {
    if (vertex_count == 0) {
        source.fail("the model is empty: it has no vertices");
    }
    if (invalid_count == vertex_count) {
        source.fail("every vertex is NaN or infinite");
    }
    if (invalid_count != 0) {
        warn(source.message(
            std::format("{} of {} vertices are NaN or infinite; what uses them is left out",
                        invalid_count, vertex_count)));
    }
}

void finish_mesh(Mesh& mesh, const InputFile& source, const WarningHandler& warn) {
    mesh.name = source.path().string();
    if (mesh.triangles.empty()) {
        remove_invalid_returns(mesh, source, warn);
    }
    // Scanners without a camera write black for every point.
    const auto is_black = [](const Rgba8& c) { return (c[0] | c[1] | c[2]) == 0; };
    if (std::all_of(mesh.colors.begin(), mesh.colors.end(), is_black)) {
        mesh.colors = Buffer<Rgba8>();
    }
    report_invalid_vertices(source, count_invalid_vertices(mesh), mesh.positions.size(), warn);
}

}  // namespace sunlit
