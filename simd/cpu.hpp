// Which instruction sets this machine runs.
#pragma once

#include <string_view>

namespace sunlit::simd {

/// Whether the CPU and the operating system support "avx512", "avx2", "sse4.2" or "neon".
bool is_isa_supported(std::string_view isa);

}  // namespace sunlit::simd
