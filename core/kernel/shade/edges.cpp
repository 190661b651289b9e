#include "core/kernel/shade/edges.hpp"

namespace sunlit::kernel {
namespace {

/// Of 32 degrees, so that a cylinder of 12 sides has no creases.
constexpr float max_crease_cosine = 0.848f;
/// In pixels.
constexpr float min_depth_step = 2;
/// From this image size on, lines are two pixels wide.
constexpr int min_side_for_wide_lines = 1400;

}  // namespace

void detect_edges(const FrameParameters& frame, const TileRays& rays, const GBuffer& gbuffer,
                  std::uint16_t* edge_lanes) {
    constexpr std::array<int, 2> neighbors[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const int neighbor_count =
        std::min(frame.width, frame.height) >= min_side_for_wide_lines ? 4 : 2;
    for (int packet = 0; packet < tile_packets; ++packet) {
        const int offset = packet * width;
        const Float depth = Float::load(gbuffer.depth + offset);
        Mask is_edge = Mask::from_bits(0);
        for (int i = 0; i < neighbor_count; ++i) {
            const Int index = get_ray_index(
                clamp(to_int(get_packet_columns(packet)) + neighbors[i][0], 0,
                      rays.column_count - 1),
                clamp(to_int(get_packet_rows(packet)) + neighbors[i][1], 0, rays.row_count - 1));
            const Mask has_neighbor = is_hit(gather(gbuffer.depth, index));
            const Mask has_both = is_hit(depth) & has_neighbor;
            is_edge = is_edge | ((is_hit(depth) | has_neighbor) & ~has_both);
            if (!any(has_both)) {
                continue;
            }
            const auto gather_vector = [&](const ColorPlanes& planes) {
                return Vector(gather(planes[0], index), gather(planes[1], index),
                              gather(planes[2], index));
            };
            const Vector normal = Vector::load(gbuffer.normal, offset);
            const Vector other_normal = gather_vector(gbuffer.normal);
            const Vector step =
                gather_vector(gbuffer.position) - Vector::load(gbuffer.position, offset);
            const Float min_step = rays.get_footprint(depth) * min_depth_step;
            // A curved surface that is seen at a grazing angle leaves its two tangent planes on
            // the same side; at an occlusion, the step has the same sign along both normals.
            const Mask is_occlusion = abs(dot(step, normal + other_normal)) > 2.0f * min_step;
            Mask is_crease = dot(normal, other_normal) < max_crease_cosine;
            if (frame.needs_materials) {
                is_crease =
                    is_crease & (dot(Vector::load(gbuffer.shading_normal, offset),
                                     gather_vector(gbuffer.shading_normal)) < max_crease_cosine);
            }
            is_edge = is_edge | (has_both & (is_occlusion | is_crease));
        }
        edge_lanes[packet] = bits(is_edge);
    }
}

}  // namespace sunlit::kernel
