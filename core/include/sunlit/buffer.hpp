// The array type for geometry and pixels.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace sunlit {

namespace detail {
void* allocate_bulk(std::size_t bytes);
void free_bulk(void* memory, std::size_t bytes) noexcept;
}  // namespace detail

/// Leaves new elements uninitialised, so that the threads that fill an array are the first to touch
/// it, and puts large arrays on huge pages. Arrays start on a cache line, and 64 readable bytes
/// follow them, so a SIMD load may start at any element.
template <class T>
struct BulkAllocator {
    using value_type = T;

    BulkAllocator() = default;
    template <class U>
    explicit BulkAllocator(const BulkAllocator<U>& /*other*/) noexcept {}

    T* allocate(std::size_t count) {
        return static_cast<T*>(detail::allocate_bulk(count * sizeof(T)));
    }
    void deallocate(T* memory, std::size_t count) noexcept {
        detail::free_bulk(memory, count * sizeof(T));
    }
    template <class U>
    void construct(U* address) noexcept {
        ::new (static_cast<void*>(address)) U;
    }
    friend bool operator==(const BulkAllocator&, const BulkAllocator&) = default;
};

/// A `std::vector` whose `resize(n)` does not zero the new elements.
template <class T>
using Buffer = std::vector<T, BulkAllocator<T>>;

}  // namespace sunlit
