#include "core/kernel/march/ray_normals.hpp"

namespace sunlit::kernel {
namespace {

/// In pixels. A shorter shift suffers less from curvature, and more from the rounding of depths.
constexpr float default_shift = 0.1f;
constexpr float min_shift_per_depth = 1e-4f;
/// The step by which a ray is rewound, in shifts. A hit further than this from the first, either
/// way, is taken for another surface: this one would have to slope by over 89 degrees.
constexpr float rewind = 96;
/// A larger change of depth, in shifts, may be a silhouette, so the other side is tried too.
constexpr float max_smooth_jump = 3;

float compute_pixel_shift(const TileRays& rays, const float* depth) {
    Float max_depth = 1.0f;
    for (int offset = 0; rays.orthographic && offset < tile_rays; offset += width) {
        const Float hit_depth = Float::load(depth + offset);
        max_depth = max(max_depth, select(hit_depth < infinity, hit_depth, 0.0f));
    }
    return std::max(default_shift, min_shift_per_depth * reduce_max(max_depth) / rays.pixel_size);
}

TileRays shift_rays(TileRays rays, const Float3& step, float pixels) {
    Float3& moved = rays.orthographic ? rays.origin : rays.direction;
    moved = to_float3(to_vec3(moved) + to_vec3(step) * pixels);
    return rays;
}

/// Finds the vector from each hit to that of a ray beside it, along one axis of the image.
class TangentFinder {
public:
    TangentFinder(const RayTarget& target, const TileRays& rays, const float* depth)
        : target_(target), rays_(rays), depth_(depth), shift_(compute_pixel_shift(rays, depth)) {}

    void find(const Float3& step, TileVectors& tangents) {
        std::fill_n(jump_, tile_rays, infinity);
        for (int offset = 0; offset < tile_rays; offset += width) {
            // If both sides miss, the surface is a speck, and is taken to face the camera.
            Vector(step).store(tangents, offset);
        }
        for (const float side : {1.0f, -1.0f}) {
            if (rewind_unsettled_rays()) {
                try_side(shift_rays(rays_, step, side * shift_), tangents);
            }
        }
    }

private:
    [[nodiscard]] Float get_shift(Float depth) const { return rays_.get_footprint(depth) * shift_; }

    bool rewind_unsettled_rays() {
        bool has_rays = false;
        for (int offset = 0; offset < tile_rays; offset += width) {
            const Float depth = Float::load(depth_ + offset);
            const Mask unsettled =
                (depth < infinity) & (Float::load(jump_ + offset) > max_smooth_jump);
            const Float hit_depth = select(unsettled, depth, 0.0f);
            const Float step = get_shift(hit_depth) * rewind;
            select(unsettled, max(hit_depth - step, 0.0f), infinity).store(near_ + offset);
            (hit_depth + step).store(far_ + offset);
            has_rays |= any(unsettled);
        }
        return has_rays;
    }

    void try_side(const TileRays& shifted, TileVectors& tangents) {
        target_.trace_rays(shifted, near_, far_, found_);
        const Vector origin_offset = Vector(shifted.origin) - Vector(rays_.origin);
        const Vector direction_offset = Vector(shifted.direction) - Vector(rays_.direction);
        for (int packet = 0; packet < tile_packets; ++packet) {
            const int offset = packet * width;
            const Float depth = Float::load(depth_ + offset);
            const Float found = Float::load(found_ + offset);
            const Float change = found - depth;
            // A miss, or a ray that was rewound into the solid, gives no smaller jump than this.
            const Float jump = abs(change) / get_shift(depth);
            const Mask better = (jump < Float::load(jump_ + offset)) & (jump < 0.99f * rewind);
            const Vector tangent =
                fma(rays_.get_direction(get_packet_columns(packet), get_packet_rows(packet)),
                    change, fma(direction_offset, found, origin_offset));
            select(better, tangent, Vector::load(tangents, offset)).store(tangents, offset);
            select(better, jump, Float::load(jump_ + offset)).store(jump_ + offset);
        }
    }

    const RayTarget& target_;
    const TileRays& rays_;
    const float* depth_;
    float shift_;
    alignas(64) float near_[tile_rays];
    float far_[tile_rays];
    float found_[tile_rays];
    /// The change of depth, in shifts, of the best ray so far.
    float jump_[tile_rays];
};

}  // namespace

void compute_ray_normals(const RayTarget& target, const TileRays& rays, const float* depth,
                         TileVectors& normals) {
    TangentFinder finder(target, rays, depth);
    alignas(64) TileVectors vertical;
    finder.find(rays.column_step, normals);
    finder.find(rays.row_step, vertical);
    for (int offset = 0; offset < tile_rays; offset += width) {
        cross(normalize(Vector::load(normals, offset)), normalize(Vector::load(vertical, offset)))
            .store(normals, offset);
    }
}

}  // namespace sunlit::kernel
