// Incoherent rays against marched surfaces and point clouds.
#pragma once

#include "core/abi/field_views.hpp"
#include "core/abi/kernel_table.hpp"

namespace sunlit::kernel {

/// Updates the results that `trace_rays` wrote for the same batch.
void trace_field_rays(const Fields& fields, const RayBatch& batch);

/// Overwrites the hit of ray `index`. `normal` is a unit vector, and `working_error` is a length in
/// working space.
void store_field_hit(const RayBatch& batch, int index, double t, Vec3 normal, double working_error,
                     std::int32_t geometry);

}  // namespace sunlit::kernel
