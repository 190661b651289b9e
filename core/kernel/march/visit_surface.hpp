// Dispatch on the kind of a marched object.
#pragma once

#include "core/kernel/march/cloud.hpp"
#include "core/kernel/march/height_map_surface.hpp"
#include "core/kernel/march/shape_surface.hpp"
#include "core/kernel/march/terrain_surface.hpp"

namespace sunlit::kernel {

/// Calls `visit` with the object's MarchedSurface.
template <class Visit>
void visit_surface(const MarchedObject& object, WorkCounters* counters, const Visit& visit) {
    std::visit(
        [&]<class View>(const View& view) {
            if constexpr (std::is_same_v<View, ShapeView>) {
                visit(ShapeSurface(view, counters));
            } else if constexpr (std::is_same_v<View, PlaneView>) {
                visit(PlaneSurface(view, counters));
            } else if constexpr (std::is_same_v<View, SphereView>) {
                visit(SphereSurface(view, counters));
            } else if constexpr (std::is_same_v<View, TerrainView>) {
                visit(TerrainSurface(view, counters));
            } else if constexpr (std::is_same_v<View, CloudView>) {
                visit(CloudSurface(view, counters));
            } else {
                visit(HeightMapSurface(view, counters));
            }
        },
        object.kind);
}

}  // namespace sunlit::kernel
