// The only global symbol of each instruction set's kernel.
#include "core/abi/kernel_table.hpp"
#include "core/kernel/build/build_loops.hpp"
#include "core/kernel/march/field_queries.hpp"
#include "core/kernel/shade/integrators.hpp"
#include "core/kernel/trace/mesh_rays.hpp"

extern "C" void SUNLIT_KERNEL_ENTRY(sunlit::kernel::KernelTable& kernel) {
    using namespace sunlit::kernel;
    kernel = {make_single_sample_integrator(),
              make_multisample_integrator(),
              make_relief_integrator(),
              smooth_normals,
              trace_rays,
              trace_field_rays,
              {make_morton_entries, scatter_to_buckets, sort_entries, find_splits,
               compute_triangle_bounds, compute_range_bounds, store_triangles},
              make_light_kernel()};
}
