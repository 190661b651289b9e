// What each kind of marched surface must answer. Every call covers many rays or points, all in the
// object's local space.
#pragma once

#include "core/abi/field_views.hpp"
#include "core/kernel/march/lane_math.hpp"
#include "core/kernel/march/ray_queue.hpp"

namespace sunlit::kernel {

using BatchVectors = float[3][batch_size];

struct alignas(64) PointBatch {
    BatchVectors position;
    /// The size of a pixel at each point; finer detail may be left out. It is 0 for beams.
    float footprint[batch_size];
    /// A multiple of `width`.
    int count = 0;
};

struct alignas(64) MaterialSampleBatch {
    /// On entry, the surface's outward unit normal.
    BatchVectors shading_normal;
    BatchVectors albedo;
    float specular[batch_size];
    float roughness[batch_size];

    SUNLIT_INLINE void set(int offset, const Vector& color, Float specular_value,
                           Float roughness_value) {
        color.store(albedo, offset);
        specular_value.store(specular + offset);
        roughness_value.store(roughness + offset);
    }
};

enum class RayPurpose : std::uint8_t {
    /// The nearest hit is required, refined to the surface.
    camera,
    /// These start just off a surface, and any hit will do.
    sun,
    sky,
};

class MarchedSurface {
public:
    /// Moves each beam on until it may touch the surface, and writes that t to its `ray_id`. Writes
    /// nothing for a beam that reaches its end.
    virtual void advance_beams(RayQueue& beams, float* stops) const = 0;
    /// Writes the t of each ray's hit to its `ray_id`, and nothing for a miss.
    virtual void trace(RayQueue& rays, RayPurpose purpose, float* hits) const = 0;
    /// The field's gradient at points of the surface, of any length.
    virtual void compute_gradients(const PointBatch& points, BatchVectors& normals) const = 0;
    virtual void evaluate_materials(const PointBatch& points,
                                    MaterialSampleBatch& samples) const = 0;
    /// How many footprints off the surface a shadow ray must start, beyond rounding errors.
    [[nodiscard]] virtual float get_clearance() const { return 0; }

    /// Whether `trace` takes one step, so that beams would save nothing.
    [[nodiscard]] virtual bool is_analytic() const { return false; }

    /// Whether rays may meet the surface from behind.
    [[nodiscard]] virtual bool is_sheet() const { return false; }

protected:
    explicit MarchedSurface(WorkCounters* counters) : counters_(counters) {}
    ~MarchedSurface() = default;

    void count_evaluations(int count) const {
        if (counters_ != nullptr) {
            counters_->field_evaluations += count;
        }
    }

private:
    WorkCounters* counters_;
};

}  // namespace sunlit::kernel
