// Shaded relief: an image whose pixels are the samples of the scene's one height map. It needs no
// rays, since `FrameParameters::relief_shadows` has the shadows, and the sky counts as open.
#include <algorithm>
#include <new>

#include "core/abi/field_views.hpp"
#include "core/kernel/march/height_map_surface.hpp"
#include "core/kernel/shade/environment.hpp"
#include "core/kernel/shade/integrators.hpp"
#include "core/kernel/shade/pixels.hpp"
#include "core/kernel/shade/tone_mapping.hpp"

namespace sunlit::kernel {
namespace {

/// Several tiles side by side use whole cache lines and pages of the map's long rows.
constexpr int relief_block_side = 3 * tile_side;
static_assert(band_alignment % relief_block_side == 0);

class ReliefRenderer {
public:
    ReliefRenderer(const FrameParameters& frame, const Canvas& canvas)
        : frame_(frame),
          canvas_(canvas),
          object_(frame.fields->surfaces.front()),
          map_(*std::get_if<HeightMapView>(&object_.kind)) {}

    bool render(int left, int top) {
        load_block(left, top);
        bool found = false;
        for (int row = 0; row < relief_block_side; row += tile_side) {
            for (int column = 0; column < std::min(relief_block_side, frame_.width - left);
                 column += tile_side) {
                found |= render_tile(left, top, column, row);
            }
        }
        return found;
    }

private:
    /// Has a ring of neighbors, and keeps rows aligned.
    static constexpr int pitch = relief_block_side + 16;

    /// Samples outside the map, and infinite ones, become NaN.
    void load_block(int left, int top) {
        constexpr float hole = std::numeric_limits<float>::quiet_NaN();
        const int begin = left == 0 ? 0 : -1;
        const int end = std::min(relief_block_side + 1, map_.column_count - left);
        const float base = map_.base_value;
        const float scale = map_.value_scale;
        for (int row = -1; row <= relief_block_side; ++row) {
            float* const heights = &heights_[(row + 1) * pitch + 1];
            if (top + row < 0 || top + row >= map_.row_count) {
                std::fill_n(heights - 1, pitch, hole);
                continue;
            }
            const float* const values =
                map_.values + std::size_t(top + row) * map_.column_count + left;
            heights[-1] = hole;
            for (int column = begin; column < end; ++column) {
                heights[column] = (values[column] - base) * scale + values[column] * 0;
            }
            std::fill(heights + end, heights + relief_block_side + 1, hole);
        }
        for (int row = 0; row < relief_block_side; ++row) {
            float* const visibility = &sun_visibility_[std::size_t(row) * pitch];
            std::fill_n(visibility, relief_block_side, 1.0f);
            const int band_row = top + row - canvas_.first_row;
            if (frame_.relief_shadows != nullptr && band_row >= 0 && band_row < canvas_.rows) {
                const std::uint8_t* const shadows =
                    frame_.relief_shadows + std::size_t(band_row) * map_.column_count + left;
                for (int column = 0; column < std::min(end, relief_block_side); ++column) {
                    visibility[column] = float(1 - shadows[column]);
                }
            }
        }
    }

    /// The central difference, or the one-sided one beside a hole.
    SUNLIT_INLINE static Float compute_slope(const float* samples, int step, Float height) {
        const Float before = height - load_rows(samples - step, pitch);
        const Float after = load_rows(samples + step, pitch) - height;
        const Mask has_before = abs(before) < infinity;
        const Mask has_after = abs(after) < infinity;
        return (select(has_before, before, Float(0)) + select(has_after, after, Float(0))) *
               select(has_before & has_after, Float(0.5f), Float(1));
    }

    /// The tile starts at (`first_column`, `first_row`) within the block.
    bool render_tile(int left, int top, int first_column, int first_row) const {
        const Lighting lighting = frame_.lighting;
        const bool is_plain = !frame_.needs_materials;
        const bool is_tone_mapped = canvas_.format != PixelFormat::rgba_float;
        // Normals transform by the transpose of the inverse, and that inverse is `to_local`.
        const Transform& to_local = object_.to_local;
        const auto get_normal_axis = [&](int axis) {
            return to_float3(Vec3{to_local.x[axis], to_local.y[axis], to_local.z[axis]});
        };
        const std::array axes{get_normal_axis(0), get_normal_axis(1), get_normal_axis(2)};
        const Light background = get_background_light(lighting);
        bool found = false;
        PixelWriter(frame_, canvas_, left + first_column, top + first_row, 0)
            .write([&](int column, int row) {
                const int index = (first_row + row) * pitch + first_column + column;
                const float* const samples = &heights_[index + pitch + 1];
                const Float sample = load_rows(samples, pitch);
                const Mask is_valid = abs(sample) < infinity;
                if (!any(is_valid)) {
                    return background;
                }
                found = true;
                const Float slope_x = compute_slope(samples, 1, sample);
                const Float slope_z = compute_slope(samples, pitch, sample);
                const Vector normal = normalize(fma(
                    Vector(axes[0]), -slope_x, fma(Vector(axes[2]), -slope_z, Vector(axes[1]))));
                const Float sunlight = max(dot(normal, Vector(lighting.sun_direction)), 0) *
                                       load_rows(&sun_visibility_[index], pitch);
                if (is_plain) {
                    return shade_lambert(lighting, is_valid, sunlight);
                }
                const Vector position(get_lane_columns() + float(left + first_column + column),
                                      select(is_valid, sample, Float(0)),
                                      get_lane_rows() + float(top + first_row + row));
                const Float flatness = 1.0f / sqrt(fma(slope_x, slope_x, fma(slope_z, slope_z, 1)));
                Vector color = lighting.has_color
                                   ? to_vector(lighting.color)
                                   : compute_height_map_color(map_, position, flatness, 1.0f);
                if (lighting.is_lit) {
                    color = product(color, fma(to_vector(lighting.sun), sunlight,
                                               evaluate_irradiance(lighting.environment, normal)));
                    color = is_tone_mapped ? map_tones(color, 1.0f) : color;
                }
                return Light{select(is_valid, color, background.color),
                             select(is_valid, Float(1), background.alpha)};
            });
        return found;
    }

    const FrameParameters& frame_;
    const Canvas& canvas_;
    const MarchedObject& object_;
    const HeightMapView& map_;
    alignas(64) float heights_[(relief_block_side + 2) * pitch];
    alignas(64) float sun_visibility_[relief_block_side * pitch];
};

bool render_relief_block(const FrameParameters& frame, const Canvas& canvas, int left, int top,
                         void* scratch, WorkCounters* /*counters*/) {
    return (new (scratch) ReliefRenderer(frame, canvas))->render(left, top);
}

}  // namespace

Integrator make_relief_integrator() {
    return {[](const FrameParameters& /*frame*/) { return relief_block_side; },
            sizeof(ReliefRenderer), render_relief_block};
}

}  // namespace sunlit::kernel
