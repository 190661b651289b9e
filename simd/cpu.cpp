#include "simd/cpu.hpp"

namespace sunlit::simd {

bool is_isa_supported(std::string_view isa) {
#if defined(__x86_64__)
    // xsimd 8's own detection ignores whether the operating system saves the wide registers.
    const bool sse42 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
    const bool avx2 = sse42 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                        __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return (isa == "sse4.2" && sse42) || (isa == "avx2" && avx2) || (isa == "avx512" && avx512);
#else
    return isa == "neon";
#endif
}

}  // namespace sunlit::simd
