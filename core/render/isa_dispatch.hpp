// Choosing a kernel at run time.
#pragma once

#include <string>

#include "core/abi/kernel_table.hpp"

namespace sunlit {

struct SelectedKernel : kernel::KernelTable {
    std::string isa;
};

/// An empty `isa` selects the best. Throws Error if this build or CPU does not support `isa`.
SelectedKernel select_kernel(const std::string& isa);

}  // namespace sunlit
