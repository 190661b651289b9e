#include "core/render/isa_dispatch.hpp"

#include <format>
#include <sunlit/error.hpp>
#include <sunlit/render.hpp>

#include "core/base/text.hpp"
#include "simd/cpu.hpp"

extern "C" {
void sunlit_kernel_avx512(sunlit::kernel::KernelTable&);
void sunlit_kernel_avx2(sunlit::kernel::KernelTable&);
void sunlit_kernel_sse42(sunlit::kernel::KernelTable&);
void sunlit_kernel_neon(sunlit::kernel::KernelTable&);
}

namespace sunlit {
namespace {

struct KernelEntry {
    const char* isa;
    void (*fill)(kernel::KernelTable&);
};

/// The best first.
constexpr KernelEntry built_kernels[] = {
#ifdef SUNLIT_HAS_avx512
    {"avx512", sunlit_kernel_avx512},
#endif
#ifdef SUNLIT_HAS_avx2
    {"avx2", sunlit_kernel_avx2},
#endif
#ifdef SUNLIT_HAS_sse42
    {"sse4.2", sunlit_kernel_sse42},
#endif
#ifdef SUNLIT_HAS_neon
    {"neon", sunlit_kernel_neon},
#endif
};

}  // namespace

std::vector<std::string> available_isas() {
    std::vector<std::string> names;
    for (const KernelEntry& entry : built_kernels) {
        if (simd::is_isa_supported(entry.isa)) {
            names.emplace_back(entry.isa);
        }
    }
    return names;
}

SelectedKernel select_kernel(const std::string& isa) {
    for (const KernelEntry& entry : built_kernels) {
        if (simd::is_isa_supported(entry.isa) && (isa.empty() || isa == entry.isa)) {
            SelectedKernel selected{{}, entry.isa};
            entry.fill(selected);
            return selected;
        }
    }
    if (available_isas().empty()) {
        throw Error("this CPU is too old: sunlit needs at least SSE4.2");
    }
    throw Error(std::format("the instruction set '{}' is not available here; use {}", isa,
                            join(available_isas(), " or ")));
}

}  // namespace sunlit
