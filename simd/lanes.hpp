// SIMD packets of floats, ints and masks. Only kernels include this: they are compiled once for
// each instruction set, and a packet is `width` lanes in one or two registers.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "simd/native.hpp"

#define SUNLIT_INLINE [[gnu::always_inline]] inline

namespace sunlit::simd {

/// Sixteen with AVX-512, otherwise eight.
inline constexpr int width = native::width;

template <int N>
using ArchFor = std::conditional_t<N == 16, native::Arch16, native::Arch8>;
template <int N>
inline constexpr int register_lanes = native::Batch<float, ArchFor<N>>::size;
template <int N>
inline constexpr int registers = N / register_lanes<N>;

/// Builds a `Result` register by register.
template <class Result, class Operation, class... Packets>
SUNLIT_INLINE Result apply(Operation operation, Packets... packets) {
    Result result;
    result.part[0] = operation(packets.part[0]...);
    if constexpr (std::extent_v<decltype(result.part)> == 2) {
        result.part[1] = operation(packets.part[1]...);
    }
    return result;
}

template <int N>
struct LaneMask {
    native::MaskRegister<ArchFor<N>> part[registers<N>];

    /// Lane i is bit i.
    SUNLIT_INLINE static LaneMask from_bits(unsigned bits) {
        LaneMask result;
        for (int i = 0; i < registers<N>; ++i) {
            result.part[i] = native::from_bits(bits >> (i * register_lanes<N>), ArchFor<N>{});
        }
        return result;
    }
    SUNLIT_INLINE friend unsigned bits(LaneMask a) {
        unsigned result = 0;
        for (int i = 0; i < registers<N>; ++i) {
            result |= native::to_bits(a.part[i]) << (i * register_lanes<N>);
        }
        return result;
    }
    SUNLIT_INLINE friend bool any(LaneMask a) { return bits(a) != 0; }
    SUNLIT_INLINE friend bool all(LaneMask a) { return bits(a) == (1U << N) - 1; }
    SUNLIT_INLINE friend LaneMask operator&(LaneMask a, LaneMask b) {
        return apply<LaneMask>([](auto p, auto q) { return p & q; }, a, b);
    }
    SUNLIT_INLINE friend LaneMask operator|(LaneMask a, LaneMask b) {
        return apply<LaneMask>([](auto p, auto q) { return p | q; }, a, b);
    }
    SUNLIT_INLINE friend LaneMask operator~(LaneMask a) {
        return apply<LaneMask>([](auto p) { return ~p; }, a);
    }
};

// Friends defined in the class convert a scalar argument to a packet, which templates would not.
#define SUNLIT_BINARY(name, expression)                                       \
    SUNLIT_INLINE friend Lanes name(Lanes x, Lanes y) {                       \
        return apply<Lanes>([](Part a, Part b) { return expression; }, x, y); \
    }
#define SUNLIT_UNARY(name, expression)                             \
    SUNLIT_INLINE friend Lanes name(Lanes x) {                     \
        return apply<Lanes>([](Part a) { return expression; }, x); \
    }
#define SUNLIT_COMPARISON(name, expression)                                                       \
    SUNLIT_INLINE friend LaneMask<N> name(Lanes x, Lanes y) {                                     \
        return apply<LaneMask<N>>(                                                                \
            [](Part a, Part b) { return std::bit_cast<native::MaskRegister<Arch>>(expression); }, \
            x, y);                                                                                \
    }

/// `T` is float or int32_t. `min` and `max` must not be given NaN.
template <class T, int N>
struct Lanes {
    using Arch = ArchFor<N>;
    using Part = native::Batch<T, Arch>;
    Part part[registers<N>];

    Lanes() = default;
    SUNLIT_INLINE Lanes(T value) {
        for (Part& p : part) {
            p = Part(value);
        }
    }
    SUNLIT_INLINE static Lanes load(const T* from) {
        Lanes result;
        for (int i = 0; i < registers<N>; ++i) {
            result.part[i] = Part::load_unaligned(from + i * register_lanes<N>);
        }
        return result;
    }
    SUNLIT_INLINE void store(T* to) const {
        for (int i = 0; i < registers<N>; ++i) {
            part[i].store_unaligned(to + i * register_lanes<N>);
        }
    }
    /// 0, 1, 2 and so on.
    SUNLIT_INLINE static Lanes iota() {
        static constexpr T indices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        return load(indices);
    }
    SUNLIT_INLINE T operator[](std::size_t lane) const {
        T value;
        std::memcpy(&value, reinterpret_cast<const char*>(part) + lane * sizeof value,
                    sizeof value);
        return value;
    }

    SUNLIT_BINARY(operator+, (a + b))
    SUNLIT_BINARY(operator-, (a - b))
    SUNLIT_BINARY(operator*, (a * b))
    SUNLIT_BINARY(operator/, (a / b))
    SUNLIT_BINARY(operator&, (a & b))
    SUNLIT_BINARY(operator|, (a | b))
    SUNLIT_BINARY(operator^, (a ^ b))
    SUNLIT_BINARY(min, xsimd::min(a, b))
    SUNLIT_BINARY(max, xsimd::max(a, b))
    SUNLIT_BINARY(atan2, xsimd::atan2(a, b))
    SUNLIT_UNARY(operator-, -a)
    SUNLIT_UNARY(abs, xsimd::abs(a))
    SUNLIT_UNARY(sqrt, xsimd::sqrt(a))
    SUNLIT_UNARY(floor, xsimd::floor(a))
    SUNLIT_UNARY(ceil, xsimd::ceil(a))
    SUNLIT_UNARY(exp, xsimd::exp(a))
    SUNLIT_UNARY(log, xsimd::log(a))
    SUNLIT_UNARY(sin, xsimd::sin(a))
    SUNLIT_UNARY(cos, xsimd::cos(a))
    SUNLIT_COMPARISON(operator<, a < b)
    SUNLIT_COMPARISON(operator<=, a <= b)
    SUNLIT_COMPARISON(operator>, b < a)
    SUNLIT_COMPARISON(operator>=, b <= a)
    SUNLIT_COMPARISON(operator==, a == b)

    SUNLIT_INLINE friend Lanes operator<<(Lanes x, int shift) {
        return apply<Lanes>([shift](Part a) { return a << shift; }, x);
    }
    /// An arithmetic shift.
    SUNLIT_INLINE friend Lanes operator>>(Lanes x, int shift) {
        return apply<Lanes>([shift](Part a) { return a >> shift; }, x);
    }
    /// x * y + z, fused where the CPU can.
    SUNLIT_INLINE friend Lanes fma(Lanes x, Lanes y, Lanes z) {
        return apply<Lanes>([](Part a, Part b, Part c) { return native::fma(a, b, c); }, x, y, z);
    }
    /// w * x - y * z, always with the right sign, and within two ulps however much cancels.
    SUNLIT_INLINE friend Lanes difference_of_products(Lanes w, Lanes x, Lanes y, Lanes z) {
        return apply<Lanes>([](auto... p) { return native::exact_difference_of_products(p...); }, w,
                            x, y, z);
    }
    SUNLIT_INLINE friend Lanes clamp(Lanes x, Lanes lowest, Lanes highest) {
        return min(max(x, lowest), highest);
    }
    SUNLIT_INLINE friend Lanes select(LaneMask<N> mask, Lanes if_true, Lanes if_false) {
        const auto choose = [](native::MaskRegister<Arch> m, Part a, Part b) {
            return xsimd::select(std::bit_cast<xsimd::batch_bool<T, Arch>>(m), a, b);
        };
        return apply<Lanes>(choose, mask, if_true, if_false);
    }
};

#undef SUNLIT_BINARY
#undef SUNLIT_UNARY
#undef SUNLIT_COMPARISON

/// One lane for each ray of a packet, or each triangle of a leaf.
using Float = Lanes<float, width>;
using Int = Lanes<std::int32_t, width>;
using Mask = LaneMask<width>;
inline constexpr unsigned all_lanes = (1U << width) - 1;

/// One lane for each child of a BVH node.
using Float8 = Lanes<float, 8>;
using Int8 = Lanes<std::int32_t, 8>;
using Mask8 = LaneMask<8>;

/// Rounds toward zero. The value must fit.
template <int N>
SUNLIT_INLINE Lanes<std::int32_t, N> to_int(Lanes<float, N> x) {
    return apply<Lanes<std::int32_t, N>>([](auto a) { return xsimd::to_int(a); }, x);
}
template <int N>
SUNLIT_INLINE Lanes<float, N> to_float(Lanes<std::int32_t, N> x) {
    return apply<Lanes<float, N>>([](auto a) { return xsimd::to_float(a); }, x);
}
/// The same bits as the other type.
template <class To, class From, int N>
SUNLIT_INLINE Lanes<To, N> reinterpret(Lanes<From, N> x) {
    using Part = typename Lanes<To, N>::Part;
    return apply<Lanes<To, N>>([](auto a) { return std::bit_cast<Part>(a); }, x);
}

}  // namespace sunlit::simd
