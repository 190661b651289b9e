#include "core/kernel/march/height_map_surface.hpp"

#include <cstring>

#include "core/kernel/march/palette.hpp"
#include "core/kernel/shade/texture.hpp"
#include "simd/alternate.hpp"

namespace sunlit::kernel {
namespace {

// Indices into `MarchPacket::state`.
/// The stride of the pyramid level that it looks at next.
constexpr int stride_state = 0;
/// Its height over the surface where it left the last cell, or 0 if that is unknown.
constexpr int clearance_state = 1;

constexpr float finest_stride = 2;
constexpr float coarsest_stride = 1 << HeightMapView::top_level;

/// The stride of the finest level whose windows hold a box of this side.
SUNLIT_INLINE Float select_stride(Float side) {
    const Float doubled = clamp(side * 2.0f, finest_stride, coarsest_stride);
    return reinterpret<float>(reinterpret<std::int32_t>(doubled) & 0x7f800000);
}

/// Of the pyramid's windows that hold a ray and its margin, the one that reaches furthest ahead.
class Window {
public:
    SUNLIT_INLINE Window(const MarchPacket& m, Float margin)
        : p_(m.get_position()),
          margin_(margin),
          stride_(m.state[stride_state]),
          per_stride_(reinterpret<float>(0x7f000000 - reinterpret<std::int32_t>(stride_))),
          column_(get_first_cell(p_.x, m.direction.x)),
          row_(get_first_cell(p_.z, m.direction.z)) {}

    [[nodiscard]] SUNLIT_INLINE Int index(const HeightMapView& map) const {
        const auto within = [&](Float first, int samples) {
            return to_int(clamp(first, 0.0f, per_stride_ * float(samples - 1)));
        };
        const Int level = (reinterpret<std::int32_t>(stride_) >> 23) - 127;
        const Int first_row = map.row_count - to_int(per_stride_ * float(2 * map.row_count)) +
                              level * HeightMapView::level_row_gap;
        return (first_row + within(row_, map.row_count)) * map.pyramid_pitch +
               within(column_, map.column_count);
    }

    /// Moves the rays on, at most by `limit`, for as long as they keep clear of the window's
    /// `bounds`, and picks their next level. Returns the lanes that the bounds did not hold up.
    SUNLIT_INLINE Mask traverse(MarchPacket& m, Int bounds, float height_step, Float limit) const {
        const Float to_exit = min(limit, min(get_edge_distance(column_, p_.x, m.direction.x),
                                             get_edge_distance(row_, p_.z, m.direction.z)));
        const Float above = fma(to_float(bounds >> 16), -height_step, p_.y);
        const Float below = fma(to_float((bounds << 16) >> 16), -height_step, -p_.y);
        const Float closing = select(above > below, -m.direction.y, m.direction.y);
        const Float to_touch = max(max(above, below) - margin_, 0.0f) / max(closing, 1e-20f);
        const Float step = max(min(to_touch, to_exit), 0.0f);
        m.t = m.t + step;
        m.state[clearance_state] = select(step > 0.0f, 0.0f, m.state[clearance_state]);
        const Mask free = (to_touch >= to_exit) & (to_exit > 0.0f);
        m.state[stride_state] = select(free, min(stride_ * 2.0f, coarsest_stride), stride_ * 0.5f);
        return free;
    }

private:
    [[nodiscard]] SUNLIT_INLINE Float get_first_cell(Float x, Float direction) const {
        return floor(select(direction >= 0.0f, x - margin_, x + margin_ - stride_) * per_stride_);
    }
    [[nodiscard]] SUNLIT_INLINE Float get_edge_distance(Float first, Float x,
                                                        Float direction) const {
        const Float room =
            select(direction >= 0.0f, fma(first + 2.0f, stride_, -x), fma(first, -stride_, x));
        return (room - margin_) / max(abs(direction), 1e-20f);
    }

    Vector p_;
    Float margin_;
    Float stride_;
    Float per_stride_;
    Float column_;
    Float row_;
};

/// One pass through the pyramid. `step(marchers, lanes, window, bounds)` returns the lanes that go
/// on.
template <class Margin, class Step>
SUNLIT_INLINE void traverse_pyramid(const HeightMapView& map, RayQueue& queue,
                                    const Margin& get_margin, const Step& step) {
    alignas(64) std::int32_t entries[batch_size];
    queue.advance([&](const MarchPacket& m,
                      int offset) { Window(m, get_margin(m)).index(map).store(entries + offset); },
                  [&](int count) {
                      for (int i = 0; i < count; ++i) {
                          entries[i] = map.pyramid[entries[i]];
                      }
                  },
                  [&](MarchPacket& m, Mask lanes, int offset) {
                      return step(m, lanes, Window(m, get_margin(m)), Int::load(entries + offset));
                  });
}

/// A packet of cells, whose corners are named by their steps in x and z.
struct Cell {
    Float x;
    Float z;
    Float y00, y10, y01, y11;

    /// Whether no corner is a hole.
    [[nodiscard]] SUNLIT_INLINE Mask is_complete() const {
        return abs(y00 + y10 + y01 + y11) < infinity;
    }

    /// `u` and `v` run from 0 to 1 across the cell.
    [[nodiscard]] SUNLIT_INLINE Float get_height(Float u, Float v) const {
        const Float middle = select(u >= v, y10, y01);
        return fma(max(u, v), middle - y00, fma(min(u, v), y11 - middle, y00));
    }
};

/// Fetches the cells around a batch of positions in one loop, so that cache misses overlap.
class CellBatch {
public:
    explicit CellBatch(const HeightMapView& map) : map_(map) {}
    /// Fetches the cells under the points.
    CellBatch(const HeightMapView& map, const PointBatch& points) : map_(map) {
        for (int offset = 0; offset < points.count; offset += width) {
            request(offset, Float::load(points.position[0] + offset),
                    Float::load(points.position[2] + offset));
        }
        fetch(points.count);
    }

    SUNLIT_INLINE void request(int offset, Float near_x, Float near_z) {
        const Float x = floor(clamp(near_x, 0.0f, float(map_.column_count - 2)));
        const Float z = floor(clamp(near_z, 0.0f, float(map_.row_count - 2)));
        x.store(x_ + offset);
        z.store(z_ + offset);
        (to_int(z) * map_.column_count + to_int(x)).store(indices_ + offset);
    }
    void fetch(int count) {
        for (int i = 0; i < count; ++i) {
            const float* const corner = map_.values + indices_[i];
            std::memcpy(pairs_[0] + 2 * i, corner, 2 * sizeof(float));
            std::memcpy(pairs_[1] + 2 * i, corner + map_.column_count, 2 * sizeof(float));
        }
    }
    [[nodiscard]] SUNLIT_INLINE Cell cell(int offset) const {
        const auto height = [&](int row, int column) {
            return (load_alternate(pairs_[row] + 2 * offset, column) - map_.base_value) *
                   map_.value_scale;
        };
        return {Float::load(x_ + offset),
                Float::load(z_ + offset),
                height(0, 0),
                height(0, 1),
                height(1, 0),
                height(1, 1)};
    }

private:
    alignas(64) float x_[batch_size];
    float z_[batch_size];
    std::int32_t indices_[batch_size];
    float pairs_[2][2 * batch_size];
    const HeightMapView map_;
};

/// Asks for the cell that each ray is about to cross.
SUNLIT_INLINE void request_next_cell(CellBatch& cells, const MarchPacket& m, int offset) {
    const Vector p = m.get_position();
    const auto ahead = [epsilon = m.get_position_error()](Float x, Float direction) {
        return x + select(direction >= 0.0f, epsilon, -epsilon);
    };
    cells.request(offset, ahead(p.x, m.direction.x), ahead(p.z, m.direction.z));
}

struct CellCrossing {
    Mask hit;
    Float t_hit;
    /// Whether the ray left so far from the surface that the pyramid may now be quicker.
    Mask is_far;
};

/// Moves rays through one cell. A ray's height over the surface is linear on each side of the
/// diagonal. It hits where that changes sign, even between two cells, so there are no cracks.
SUNLIT_INLINE CellCrossing intersect_cell(const Cell& cell, MarchPacket& m) {
    const Vector p = m.get_position();
    const Vector& d = m.direction;
    const Float epsilon = m.get_position_error();

    const Float u = p.x - cell.x;
    const Float v = p.z - cell.z;
    const auto to_side = [](Float x, Float direction) {
        return select(direction >= 0.0f, 1.0f - x, x) / max(abs(direction), 1e-20f);
    };
    const Float to_exit = max(min(min(to_side(u, d.x), to_side(v, d.z)), m.t_end - m.t), epsilon);
    const Float to_diagonal = clamp((v - u) / make_nonzero(d.x - d.z), 0.0f, to_exit);
    const auto get_clearance = [&](Float s) {
        return fma(d.y, s, p.y) - cell.get_height(fma(d.x, s, u), fma(d.z, s, v));
    };
    const Float before = m.state[clearance_state];
    const Float entry = p.y - cell.get_height(u, v);
    const Float middle = get_clearance(to_diagonal);
    const Float exit = get_clearance(to_exit);

    const Mask at_entry = before * entry < 0.0f;
    const Mask in_first = entry * middle <= 0.0f;
    const Mask in_second = middle * exit <= 0.0f;
    const Float from = select(in_first, entry, middle);
    const Float weight = from / make_nonzero(from - select(in_first, middle, exit));
    const Float to_hit = select(in_first, to_diagonal * weight, mix(to_diagonal, to_exit, weight));
    const Mask is_complete = cell.is_complete();
    const Float relief = abs(cell.y11 - cell.y00) + abs(cell.y10 - cell.y01);
    const CellCrossing crossing{.hit = is_complete & (at_entry | in_first | in_second),
                                .t_hit = m.t + select(at_entry, 0.0f, to_hit),
                                .is_far = ~(abs(exit) < relief * 1.5f) & ~(abs(exit) < abs(entry))};
    m.t = m.t + to_exit;
    m.state[stride_state] = finest_stride;
    m.state[clearance_state] = select(is_complete, exit, 0.0f);
    return crossing;
}

/// The normal of a quadratic B-spline through the nine samples around a position. Not finite beside
/// a hole.
Vector compute_smooth_normal(const HeightMapView& map, Float x, Float z) {
    struct Axis {
        Int index[3];
        Float weight[3];
        Float slope[3];
    };
    const auto make_axis = [](Float position, int samples) {
        const Float nearest = floor(clamp(position + 0.5f, 0.0f, float(samples - 1)));
        const Float after = clamp(position - nearest + 0.5f, 0.0f, 1.0f);
        const Float before = 1.0f - after;
        const Int index = to_int(nearest);
        // At the map's edge, the one slope that exists stands for both.
        const Float rise = select(index == 0, 1.0f, select(index == samples - 1, 0.0f, after));
        return Axis{{max(index - 1, 0), index, min(index + 1, samples - 1)},
                    {before * before * 0.5f, fma(before, after, 0.5f), after * after * 0.5f},
                    {rise - 1.0f, 1.0f - rise - rise, rise}};
    };
    const Axis u = make_axis(x, map.column_count);
    const Axis v = make_axis(z, map.row_count);
    Float slope_x = 0.0f;
    Float slope_z = 0.0f;
    for (int j = 0; j < 3; ++j) {
        for (int i = 0; i < 3; ++i) {
            const Float value =
                gather(map.values, v.index[j] * map.column_count + u.index[i]) - map.base_value;
            slope_x = fma(value, u.slope[i] * v.weight[j], slope_x);
            slope_z = fma(value, u.weight[i] * v.slope[j], slope_z);
        }
    }
    return {slope_x * -map.value_scale, 1.0f, slope_z * -map.value_scale};
}

/// Transparent outside the image, and if there is none.
Rgba sample_drape(const HeightMapView& map, const Vector& p, Float footprint) {
    if (map.drape == nullptr) {
        return {Float3{}, 0.0f};
    }
    const Float u = fma(p.x, map.drape_scale[0], map.drape_offset[0]);
    const Float v = fma(p.z, map.drape_scale[1], map.drape_offset[1]);
    const Rgba texel =
        sample_texture(*map.drape, u, v,
                       footprint * footprint * std::abs(map.drape_scale[0] * map.drape_scale[1]));
    return {texel.color, select(max(abs(u - 0.5f), abs(v - 0.5f)) <= 0.50001f, texel.alpha, 0.0f)};
}

}  // namespace

[[gnu::flatten]] void HeightMapSurface::advance_beams(RayQueue& beams, float* stops) const {
    const HeightMapView map = map_;
    beams.advance([&](MarchPacket& m, Mask lanes) {
        m.state[stride_state] = select_stride(beams.get_width(m) * 8.0f);
        return lanes;
    });
    const auto get_max_step = [](const MarchPacket& m) { return m.state[stride_state] * 4.0f; };
    const auto get_radius = [&](const MarchPacket& m) {
        return fma(get_max_step(m), beams.spread, beams.get_width(m)) + m.get_position_error();
    };
    while (!beams.empty()) {
        count_evaluations(beams.size());
        traverse_pyramid(map, beams, get_radius,
                         [&](MarchPacket& m, Mask lanes, const Window& window, Int bounds) {
                             // With no slack, a beam as wide as the stride would never advance.
                             const Float diameter = get_radius(m) * 2.25f;
                             const Mask fits = diameter <= m.state[stride_state];
                             const Mask free = window.traverse(m, bounds, map.height_step,
                                                               select(fits, get_max_step(m), 0.0f));
                             const Mask stopped =
                                 ~free & (m.state[stride_state] < max(diameter, finest_stride));
                             const Mask unfinished = lanes & (m.t < m.t_end);
                             m.write_results(unfinished & stopped, m.t, stops);
                             return unfinished & ~stopped;
                         });
    }
}

[[gnu::flatten]] void HeightMapSurface::trace(RayQueue& rays, RayPurpose purpose,
                                              float* hits) const {
    const HeightMapView map = map_;
    RayQueue others;
    // Shadow rays start at the surface, where the pyramid is no help.
    RayQueue& in_pyramid = purpose == RayPurpose::camera ? rays : others;
    RayQueue& in_cells = purpose == RayPurpose::camera ? others : rays;
    in_pyramid.advance([&](MarchPacket& m, Mask lanes) {
        m.state[stride_state] = select_stride(rays.get_width(m) * 3.0f);
        return lanes;
    });
    CellBatch cells(map);
    while (!in_pyramid.empty() || !in_cells.empty()) {
        count_evaluations(in_pyramid.size());
        traverse_pyramid(
            map, in_pyramid, [](const MarchPacket& m) { return m.get_position_error(); },
            [&](MarchPacket& m, Mask lanes, const Window& window, Int bounds) {
                window.traverse(m, bounds, map.height_step, max_extent);
                const Mask unfinished = lanes & (m.t < m.t_end);
                const Mask reached_cells = m.state[stride_state] < finest_stride;
                in_cells.push(m, unfinished & reached_cells);
                return unfinished & ~reached_cells;
            });
        count_evaluations(in_cells.size());
        in_cells.advance(
            [&](const MarchPacket& m, int offset) { request_next_cell(cells, m, offset); },
            [&](int count) { cells.fetch(count); },
            [&](MarchPacket& m, Mask lanes, int offset) {
                const CellCrossing crossing = intersect_cell(cells.cell(offset), m);
                m.write_results(lanes & crossing.hit, crossing.t_hit, hits);
                const Mask unfinished = lanes & ~crossing.hit & (m.t < m.t_end);
                in_pyramid.push(m, unfinished & crossing.is_far);
                return unfinished & ~crossing.is_far;
            });
    }
}

void HeightMapSurface::compute_gradients(const PointBatch& points, BatchVectors& normals) const {
    const CellBatch cells(map_, points);
    for (int offset = 0; offset < points.count; offset += width) {
        const Vector p = Vector::load(points.position, offset);
        const Cell cell = cells.cell(offset);
        const Mask upper = p.x - cell.x >= p.z - cell.z;
        Vector(select(upper, cell.y00 - cell.y10, cell.y01 - cell.y11), 1.0f,
               select(upper, cell.y10 - cell.y11, cell.y00 - cell.y01))
            .store(normals, offset);
    }
}

Vector compute_height_map_color(const HeightMapView& map, const Vector& point, Float flatness,
                                Float footprint) {
    constexpr float feature_count = 5;
    const float per_cell = feature_count / float(std::max(map.column_count, map.row_count));
    const LandSample land{.altitude = fma(point.y, map.palette_scale, map.palette_offset),
                          .flatness = flatness,
                          .x = point.x * per_cell,
                          .z = point.z * per_cell,
                          .footprint = footprint * per_cell};
    if (map.drape == nullptr) {
        return compute_land_color(map.palette, land);
    }
    const Rgba drape = sample_drape(map, point, footprint);
    return all(drape.alpha >= 1.0f)
               ? drape.color
               : mix(compute_land_color(map.palette, land), drape.color, drape.alpha);
}

void HeightMapSurface::evaluate_materials(const PointBatch& points,
                                          MaterialSampleBatch& samples) const {
    const CellBatch cells(map_, points);
    for (int offset = 0; offset < points.count; offset += width) {
        const Vector p = Vector::load(points.position, offset);
        // The hit's own y has the rounding error of the ray, which may exceed a flat map's relief.
        const Cell cell = cells.cell(offset);
        const Float height =
            select(cell.is_complete(), cell.get_height(p.x - cell.x, p.z - cell.z), p.y);
        const Vector smooth = compute_smooth_normal(map_, p.x, p.z);
        const Vector normal = select(dot(smooth, smooth) < infinity, normalize(smooth),
                                     Vector::load(samples.shading_normal, offset));
        normal.store(samples.shading_normal, offset);
        const Vector color = compute_height_map_color(map_, {p.x, height, p.z}, abs(normal.y),
                                                      Float::load(points.footprint + offset));
        samples.set(offset, color, 0.0f, 1.0f);
    }
}

}  // namespace sunlit::kernel
