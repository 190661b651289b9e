// The entry points of shading; see KernelTable.
#pragma once

#include "core/abi/kernel_table.hpp"

namespace sunlit::kernel {

Integrator make_single_sample_integrator();
Integrator make_multisample_integrator();
Integrator make_relief_integrator();
LightKernel make_light_kernel();

}  // namespace sunlit::kernel
