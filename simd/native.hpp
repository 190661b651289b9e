// What xsimd lacks, or spells differently between releases 8 and 14, on one register at a time.
// The compiler's flags choose the instruction set.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <xsimd/xsimd.hpp>

namespace sunlit::simd::native {

template <class T, class Arch>
using Batch = xsimd::batch<T, Arch>;
template <class Arch>
using MaskRegister = xsimd::batch_bool<float, Arch>;

/// For each mask, the indices of its set bits in ascending order, expanded to `BytesPerLane` byte
/// indices each.
template <int Lanes, int BytesPerLane>
constexpr auto make_compress_table() {
    std::array<std::array<std::uint8_t, std::size_t{Lanes} * BytesPerLane>, 1 << Lanes> table{};
    for (unsigned mask = 0; mask < table.size(); ++mask) {
        int next = 0;
        for (unsigned remaining = mask; remaining != 0; remaining &= remaining - 1) {
            for (int byte = 0; byte < BytesPerLane; ++byte) {
                table[mask][next++] = std::countr_zero(remaining) * BytesPerLane + byte;
            }
        }
    }
    return table;
}

#if defined(__AVX2__)

inline constexpr bool has_fma = true;
using Arch8 = xsimd::fma3<xsimd::avx2>;
using Float8 = Batch<float, Arch8>;

inline unsigned to_bits(MaskRegister<Arch8> mask) { return _mm256_movemask_ps(mask); }
inline unsigned sign_bits(Float8 v) { return _mm256_movemask_ps(v); }
inline Float8 fma(Float8 a, Float8 b, Float8 c) { return _mm256_fmadd_ps(a, b, c); }
inline Float8 fms(Float8 a, Float8 b, Float8 c) { return _mm256_fmsub_ps(a, b, c); }
inline Float8 permute(Float8 values, Batch<std::int32_t, Arch8> lanes) {
    return _mm256_permutevar8x32_ps(values, lanes);
}
inline Float8 compress(Float8 values, unsigned bits) {
#if defined(__AVX512VL__)
    return _mm256_mask_compress_ps(values, bits, values);
#else
    static constexpr auto table = make_compress_table<8, 1>();
    const __m128i lanes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(table[bits].data()));
    return permute(values, _mm256_cvtepu8_epi32(lanes));
#endif
}
inline Float8 load_rows(const float* first, std::ptrdiff_t stride, Arch8 /*tag*/) {
    return _mm256_loadu2_m128(first + stride, first);
}
inline void store_rows(float* first, std::ptrdiff_t stride, Float8 values) {
    _mm256_storeu2_m128(first + stride, first, values);
}
inline Float8 join_quads(const float* const (&quads)[2]) {
    return _mm256_loadu2_m128(quads[1], quads[0]);
}
inline __m128 fold_min(Float8 v) {
    return _mm_min_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
}

#else

#if defined(__aarch64__)
inline constexpr bool has_fma = true;
using Arch8 = xsimd::neon64;
#else
inline constexpr bool has_fma = false;
using Arch8 = xsimd::sse4_2;
#endif
using Float4 = Batch<float, Arch8>;

inline Float4 load_rows(const float* first, std::ptrdiff_t /*stride*/, Arch8 /*tag*/) {
    return Float4::load_unaligned(first);
}
inline void store_rows(float* first, std::ptrdiff_t /*stride*/, Float4 values) {
    values.store_unaligned(first);
}
inline Float4 join_quads(const float* const (&quads)[1]) {
    return Float4::load_unaligned(quads[0]);
}
inline const std::uint8_t* get_compress_shuffle(unsigned bits) {
    static constexpr auto table = make_compress_table<4, 4>();
    return table[bits].data();
}

#endif

#if defined(__aarch64__)

inline unsigned to_bits(MaskRegister<Arch8> mask) {
    return vaddvq_u32(vandq_u32(mask, uint32x4_t{1, 2, 4, 8}));
}
inline unsigned sign_bits(Float4 v) { return to_bits(vcltzq_s32(vreinterpretq_s32_f32(v))); }
inline Float4 fma(Float4 a, Float4 b, Float4 c) { return vfmaq_f32(c, a, b); }
inline Float4 fms(Float4 a, Float4 b, Float4 c) { return vfmaq_f32(vnegq_f32(c), a, b); }
inline Float4 compress(Float4 values, unsigned bits) {
    return vreinterpretq_f32_u8(
        vqtbl1q_u8(vreinterpretq_u8_f32(values), vld1q_u8(get_compress_shuffle(bits))));
}
inline float reduce_min(Float4 v) { return vminvq_f32(v); }

#else

inline float reduce_min(__m128 v) {
    v = _mm_min_ps(v, _mm_movehl_ps(v, v));
    return _mm_cvtss_f32(_mm_min_ss(v, _mm_movehdup_ps(v)));
}

#if defined(__AVX2__)

inline float reduce_min(Float8 v) { return reduce_min(fold_min(v)); }

#else

inline unsigned to_bits(MaskRegister<Arch8> mask) { return _mm_movemask_ps(mask); }
inline unsigned sign_bits(Float4 v) { return _mm_movemask_ps(v); }
inline Float4 fma(Float4 a, Float4 b, Float4 c) { return a * b + c; }
inline Float4 fms(Float4 a, Float4 b, Float4 c) { return a * b - c; }
inline Float4 compress(Float4 values, unsigned bits) {
    const __m128i bytes =
        _mm_loadu_si128(reinterpret_cast<const __m128i*>(get_compress_shuffle(bits)));
    return _mm_castsi128_ps(_mm_shuffle_epi8(_mm_castps_si128(values), bytes));
}
/// Without a fused multiply-add, only doubles hold the products exactly.
inline Float4 exact_difference_of_products(Float4 a, Float4 b, Float4 c, Float4 d) {
    const auto pair = [](__m128 p, __m128 q, __m128 r, __m128 s) {
        return _mm_cvtpd_ps(_mm_sub_pd(_mm_mul_pd(_mm_cvtps_pd(p), _mm_cvtps_pd(q)),
                                       _mm_mul_pd(_mm_cvtps_pd(r), _mm_cvtps_pd(s))));
    };
    const auto high = [](__m128 v) { return _mm_movehl_ps(v, v); };
    return _mm_movelh_ps(pair(a, b, c, d), pair(high(a), high(b), high(c), high(d)));
}

#endif
#endif

#if defined(__AVX512F__)

inline constexpr int width = 16;
using Arch16 = xsimd::avx512bw;
using Float16 = Batch<float, Arch16>;

inline unsigned to_bits(MaskRegister<Arch16> mask) { return static_cast<__mmask16>(mask); }
inline unsigned sign_bits(Float16 v) { return _mm512_movepi32_mask(_mm512_castps_si512(v)); }
inline Float16 fma(Float16 a, Float16 b, Float16 c) { return _mm512_fmadd_ps(a, b, c); }
inline Float16 fms(Float16 a, Float16 b, Float16 c) { return _mm512_fmsub_ps(a, b, c); }
inline Float16 permute(Float16 values, Batch<std::int32_t, Arch16> lanes) {
    return _mm512_permutexvar_ps(lanes, values);
}
inline Float16 compress(Float16 values, unsigned bits) {
    // Merging into the source avoids a false dependency that the zeroing form has on Zen.
    return _mm512_mask_compress_ps(values, bits, values);
}
inline Float16 load_rows(const float* first, std::ptrdiff_t stride, Arch16 /*tag*/) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(load_rows(first, stride, Arch8{})),
                              load_rows(first + 2 * stride, stride, Arch8{}), 1);
}
inline void store_rows(float* first, std::ptrdiff_t stride, Float16 values) {
    store_rows(first, stride, Float8(_mm512_castps512_ps256(values)));
    store_rows(first + 2 * stride, stride, Float8(_mm512_extractf32x8_ps(values, 1)));
}
inline Float16 join_quads(const float* const (&quads)[4]) {
    __m512 joined = _mm512_castps128_ps512(_mm_loadu_ps(quads[0]));
    joined = _mm512_mask_broadcast_f32x4(joined, 0x00f0, _mm_loadu_ps(quads[1]));
    joined = _mm512_mask_broadcast_f32x4(joined, 0x0f00, _mm_loadu_ps(quads[2]));
    return _mm512_mask_broadcast_f32x4(joined, 0xf000, _mm_loadu_ps(quads[3]));
}
inline float reduce_min(Float16 v) { return _mm512_reduce_min_ps(v); }
inline MaskRegister<Arch16> from_bits(unsigned bits, Arch16 /*tag*/) {
    return static_cast<__mmask16>(bits);
}

#else

inline constexpr int width = 8;
using Arch16 = Arch8;

#endif

inline MaskRegister<Arch8> from_bits(unsigned bits, Arch8 /*tag*/) {
    using Ints = Batch<std::int32_t, Arch8>;
    static constexpr std::int32_t lane_bits[] = {1, 2, 4, 8, 16, 32, 64, 128};
    const Ints lane_bit = Ints::load_unaligned(lane_bits);
    return std::bit_cast<MaskRegister<Arch8>>((Ints(bits) & lane_bit) == lane_bit);
}

template <class B>
B bitwise_or(B a, B b, B c) {
    return a | b | c;
}
#if defined(__AVX512F__)
/// One vpternlogd, which compilers do not always select.
inline Float16 bitwise_or(Float16 a, Float16 b, Float16 c) {
    return _mm512_castsi512_ps(_mm512_ternarylogic_epi32(
        _mm512_castps_si512(a), _mm512_castps_si512(b), _mm512_castps_si512(c), 0xfe));
}
#endif

#if defined(__AVX2__) || defined(__aarch64__)
/// Kahan's method: the rounding error of one product is recovered by a fused multiply-add.
template <class B>
B exact_difference_of_products(B a, B b, B c, B d) {
    const B rounded = c * d;
    return native::fms(a, b, rounded) - native::fms(c, d, rounded);
}
#endif

/// Selects lanes by index from the concatenation of `a` and `b`.
template <int... Lane, class T, class Arch>
Batch<T, Arch> shuffle(Batch<T, Arch> a, Batch<T, Arch> b) {
    // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from an alias in a template.
    typedef T Builtin __attribute__((vector_size(sizeof(Batch<T, Arch>))));
    return std::bit_cast<Batch<T, Arch>>(
        __builtin_shufflevector(std::bit_cast<Builtin>(a), std::bit_cast<Builtin>(b), Lane...));
}

/// In each group of four lanes, lanes `A` and `B` of the first and then `C` and `D` of the second.
template <int A, int B, int C, int D, class Arch>
Batch<float, Arch> shuffle_quads(Batch<float, Arch> a, Batch<float, Arch> b) {
    constexpr int size = Batch<float, Arch>::size;
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
        constexpr int sources[] = {A, B, C + size, D + size};
        return native::shuffle<(Lane / 4 * 4 + sources[Lane % 4])...>(a, b);
    }(std::make_integer_sequence<int, size>{});
}

/// The minimum of each pair of adjacent lanes: those of `a`, then those of `b`.
template <class Arch>
Batch<float, Arch> reduce_min_pairs(Batch<float, Arch> a, Batch<float, Arch> b) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
        return xsimd::min(native::shuffle<(2 * Lane)...>(a, b),
                          native::shuffle<(2 * Lane + 1)...>(a, b));
    }(std::make_integer_sequence<int, Batch<float, Arch>::size>{});
}

/// Packs the low three bytes of each lane contiguously.
template <class Arch>
Batch<float, Arch> drop_fourth_bytes(Batch<float, Arch> values) {
    constexpr int size = Batch<float, Arch>::size;
    // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from an alias in a template.
    typedef std::uint8_t Bytes __attribute__((vector_size(sizeof values)));
    // Byte shuffles stay within 128 bits, so a lane shuffle then closes the gaps.
    const auto grouped = [&]<int... Byte>(std::integer_sequence<int, Byte...>) {
        const auto bytes = std::bit_cast<Bytes>(values);
        return std::bit_cast<Batch<float, Arch>>(
            __builtin_shufflevector(bytes, bytes, (Byte / 16 * 16 + Byte % 16 * 4 / 3 % 16)...));
    }(std::make_integer_sequence<int, 4 * size>{});
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
        return native::shuffle<(Lane * 4 / 3 % size)...>(grouped, grouped);
    }(std::make_integer_sequence<int, size>{});
}

}  // namespace sunlit::simd::native
