// Operations that move values between lanes, or between a packet and scattered memory.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "simd/quad.hpp"
#include "simd/vector3.hpp"

namespace sunlit::simd {

/// The indices of a mask's set bits, lowest first: `for (int lane : SetBits(mask))`.
class SetBits {
public:
    explicit SetBits(std::uint64_t bits) : remaining_(bits) {}
    [[nodiscard]] SetBits begin() const { return *this; }
    [[nodiscard]] static SetBits end() { return SetBits(0); }
    int operator*() const { return std::countr_zero(remaining_); }
    void operator++() { remaining_ &= remaining_ - 1; }
    bool operator==(const SetBits&) const = default;

private:
    std::uint64_t remaining_;
};

/// The first `count` lanes, or all if there are more.
SUNLIT_INLINE unsigned first_lanes(int count) { return (1U << std::min(count, width)) - 1; }

template <int N>
SUNLIT_INLINE float reduce_min(Lanes<float, N> x) {
    return native::reduce_min(xsimd::min(x.part[0], x.part[registers<N> - 1]));
}
template <int N>
SUNLIT_INLINE float reduce_max(Lanes<float, N> x) {
    return -reduce_min(-x);
}

/// Lane i is the minimum of `packet(i)`. Much cheaper than `width` calls of `reduce_min`.
template <int Count = width, class Packet>
SUNLIT_INLINE Float reduce_min_each(const Packet& packet, int first = 0) {
    if constexpr (Count == 1) {
        return packet(first);
    } else {
        const Float a = reduce_min_each<Count / 2>(packet, first);
        const Float b = reduce_min_each<Count / 2>(packet, first + Count / 2);
        if constexpr (registers<width> == 1) {
            return apply<Float>([](auto p, auto q) { return native::reduce_min_pairs(p, q); }, a,
                                b);
        }
        Float result;
        result.part[0] = native::reduce_min_pairs(a.part[0], a.part[registers<width> - 1]);
        result.part[registers<width> - 1] =
            native::reduce_min_pairs(b.part[0], b.part[registers<width> - 1]);
        return result;
    }
}

/// One stage of a sorting network. Lane i is compared with lane `i ^ Flip`, and the lower lane
/// keeps the greater value.
template <int Flip, int N>
SUNLIT_INLINE Lanes<std::int32_t, N> compare_exchange(Lanes<std::int32_t, N> keys) {
    constexpr int lanes = register_lanes<N>;
    constexpr auto indices = std::make_integer_sequence<int, lanes>{};
    Lanes<std::int32_t, N> result;
    for (int i = 0; i < registers<N>; ++i) {
        const auto source = keys.part[i ^ (Flip / lanes)];
        result.part[i] = [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
            const auto other = native::shuffle<(Lane ^ (Flip % lanes))...>(source, source);
            const auto greater = xsimd::max(keys.part[i], other);
            const auto lesser = xsimd::min(keys.part[i], other);
            return i == 1 && Flip >= lanes
                       ? lesser
                       : native::shuffle<(Lane < (Lane ^ Flip) ? Lane : Lane + lanes)...>(greater,
                                                                                          lesser);
        }(indices);
    }
    return result;
}

/// Sorts each eight lanes, with Batcher's bitonic network.
template <int N>
SUNLIT_INLINE Lanes<std::int32_t, N> sort_descending(Lanes<std::int32_t, N> keys) {
    return compare_exchange<1>(compare_exchange<2>(
        compare_exchange<7>(compare_exchange<1>(compare_exchange<3>(compare_exchange<1>(keys))))));
}

/// The bitwise OR, whose sign bit is set where any argument is negative. Combining differences so
/// and calling `not_negative` once is about twice as fast as separate comparisons.
template <int N, class... Rest>
SUNLIT_INLINE Lanes<float, N> any_sign(Lanes<float, N> a, Lanes<float, N> b, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return a | b;
    } else {
        return [&](Lanes<float, N> c, auto... others) __attribute__((always_inline)) {
            const auto three =
                apply<Lanes<float, N>>([](auto... p) { return native::bitwise_or(p...); }, a, b, c);
            if constexpr (sizeof...(others) == 0) {
                return three;
            } else {
                return any_sign(others..., three);
            }
        }(rest...);
    }
}

/// The lanes whose sign bit is clear.
template <int N>
SUNLIT_INLINE unsigned not_negative(Lanes<float, N> x) {
    unsigned signs = 0;
    for (int i = 0; i < registers<N>; ++i) {
        signs |= native::sign_bits(x.part[i]) << (i * register_lanes<N>);
    }
    return signs ^ ((1U << N) - 1);
}

/// Forces a spill. A broadcast from memory is free, but compilers would keep `value` in registers
/// and shuffle.
template <class T>
SUNLIT_INLINE void keep_in_memory(T& value) {
    asm("" : "+m"(value));
}

/// For a struct of only `Float` members: broadcasts `lane` of each.
template <class Packets>
SUNLIT_INLINE Packets broadcast_lane(const Packets& packets, std::size_t lane) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) __attribute__((always_inline)) {
        const auto* const values = reinterpret_cast<const Float*>(&packets);
        Packets one;
        ((reinterpret_cast<Float*>(&one)[I] = values[I][lane]), ...);
        return one;
    }(std::make_index_sequence<sizeof(Packets) / sizeof(Float)>{});
}

/// `table[index]` in each lane.
template <class T>
SUNLIT_INLINE Lanes<T, width> gather(const T* table, Int index) {
    // Gather instructions are slower than this on Zen, and on Intel since the Downfall fix.
    std::int32_t indices[width];
    T values[width];
    index.store(indices);
    for (int lane = 0; lane < width; ++lane) {
        values[lane] = table[indices[lane]];
    }
    return Lanes<T, width>::load(values);
}

/// In each lane, the three floats at `address(lane)`. One more must be readable after them.
template <class Address>
SUNLIT_INLINE Vector gather_xyz(const Address& address) {
    constexpr int lanes = register_lanes<width>;
    Vector result;
#pragma GCC unroll 2
    for (int i = 0; i < registers<width>; ++i) {
        const auto load_every_fourth = [&](int first) __attribute__((always_inline)) {
            const float* quads[lanes / 4];
            for (int quad = 0; quad < lanes / 4; ++quad) {
                quads[quad] = address(i * lanes + 4 * quad + first);
            }
            return native::join_quads(quads);
        };
        const Float::Part a = load_every_fourth(0);
        const Float::Part b = load_every_fourth(1);
        const Float::Part c = load_every_fourth(2);
        const Float::Part d = load_every_fourth(3);
        const Float::Part xy_ab = native::shuffle_quads<0, 1, 0, 1>(a, b);
        const Float::Part xy_cd = native::shuffle_quads<0, 1, 0, 1>(c, d);
        result.x.part[i] = native::shuffle_quads<0, 2, 0, 2>(xy_ab, xy_cd);
        result.y.part[i] = native::shuffle_quads<1, 3, 1, 3>(xy_ab, xy_cd);
        result.z.part[i] = native::shuffle_quads<0, 2, 0, 2>(
            native::shuffle_quads<2, 2, 2, 2>(a, b), native::shuffle_quads<2, 2, 2, 2>(c, d));
    }
    return result;
}

/// The minimum x, y and z over all lanes.
SUNLIT_INLINE Quad reduce_min_xyz(const Vector& v) {
    const Float axes[] = {v.x, v.y, v.z, v.z};
    // Each axis now occupies `width / 4` adjacent lanes.
    Float minimum = reduce_min_each<4>([&](int axis) { return axes[axis]; });
    for (int lanes = width / 4; lanes > 1; lanes /= 2) {
        minimum = reduce_min_each<2>([&](int) { return minimum; });
    }
    return Quad{minimum[0], minimum[1], minimum[2], minimum[3]};
}

/// Stores the first `count` lanes, or all if there are more, and touches nothing after them.
SUNLIT_INLINE void store_first(float* to, Float x, int count) {
#if defined(__AVX512F__)
    _mm512_mask_storeu_ps(to, first_lanes(count), x.part[0]);
#else
    // AVX2's masked store takes dozens of cycles on Zen 3. Two halves that overlap take two.
    float values[width];
    x.store(values);
    const int last = std::min(count, width) - 4;
    if (last >= 0) [[likely]] {
        std::memcpy(to, values, sizeof(Quad));
        std::memcpy(to + last, values + last, sizeof(Quad));
    } else {
        to[0] = values[0];
        to[count / 2] = values[count / 2];
        to[count - 1] = values[count - 1];
    }
#endif
}

/// `values[index]` in each lane.
template <class T>
SUNLIT_INLINE Lanes<T, width> permute(Lanes<T, width> values, Int index) {
#if defined(__AVX2__)
    return reinterpret<T>(apply<Float>([](auto a, auto i) { return native::permute(a, i); },
                                       reinterpret<float>(values), index));
#else
    T table[width];
    values.store(table);
    return gather(table, index);
#endif
}

/// Stores the lanes selected by `bits` contiguously. It may overwrite `N` entries.
template <class T, int N>
SUNLIT_INLINE void store_compressed(T* to, Lanes<T, N> x, unsigned bits) {
    constexpr int lanes = register_lanes<N>;
    for (const auto& part : reinterpret<float>(x).part) {
        const unsigned part_bits = bits & ((1U << lanes) - 1);
        std::bit_cast<typename Lanes<T, N>::Part>(native::compress(part, part_bits))
            .store_unaligned(to);
        to += std::popcount(part_bits);
        bits >>= lanes;
    }
}

/// A packet from rows of eight floats, which lie at `address(0)` and on.
template <class Address>
SUNLIT_INLINE Float load_rows_of_eight(const Address& address) {
#if defined(__AVX512F__)
    return apply<Float>([&] {
        return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(address(0))),
                                  _mm256_loadu_ps(address(1)), 1);
    });
#else
    return Float::load(address(0));
#endif
}

/// A packet from, or into, rows of four floats that lie `stride` floats apart.
SUNLIT_INLINE Float load_rows(const float* first, std::ptrdiff_t stride) {
    Float result;
    for (int i = 0; i < registers<width>; ++i) {
        result.part[i] = native::load_rows(first + i * stride, stride, Float::Arch{});
    }
    return result;
}
SUNLIT_INLINE void store_rows(float* first, std::ptrdiff_t stride, Float x) {
    for (int i = 0; i < registers<width>; ++i) {
        native::store_rows(first + i * stride, stride, x.part[i]);
    }
}

/// Copies the low three bytes of `count` values. `values` must be padded to a multiple of `width`.
SUNLIT_INLINE void store_three_of_four_bytes(std::uint8_t* to, const float* values, int count) {
    constexpr int lanes = register_lanes<width>;
    const auto packed = [&](int offset) {
        return native::drop_fourth_bytes(Float::Part::load_unaligned(values + offset));
    };
    int offset = 0;
    for (; 3 * offset + 4 * lanes <= 3 * count; offset += lanes) {
        const Float::Part bytes = packed(offset);
        std::memcpy(to + 3 * offset, &bytes, sizeof bytes);
    }
    for (; offset < count; offset += lanes) {
        const Float::Part bytes = packed(offset);
        offset + lanes <= count ? std::memcpy(to + 3 * offset, &bytes, 3 * lanes)
                                : std::memcpy(to + 3 * offset, &bytes, 3 * (count - offset));
    }
}

}  // namespace sunlit::simd
