// Control over which pages of a large array are resident.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sunlit/buffer.hpp>
#include <vector>

namespace sunlit {

inline constexpr std::size_t huge_page_size = std::size_t{2} << 20;

/// Like `allocate_bulk`, but not counted against the system's commit limit.
void* allocate_sparse(std::size_t bytes);

template <class T>
struct SparseAllocator : BulkAllocator<T> {
    using BulkAllocator<T>::BulkAllocator;
    T* allocate(std::size_t count) { return static_cast<T*>(allocate_sparse(count * sizeof(T))); }
};

/// A Buffer that is sized for a worst case, and of which only a part is ever touched.
template <class T>
using SparseBuffer = std::vector<T, SparseAllocator<T>>;

/// Returns the pages that lie entirely within `memory` to the system. They then read as zeros.
void release_pages(std::span<const std::byte> memory);

/// Makes untouched pages of `memory` resident in small units, for an array with scattered writes.
void disable_huge_pages(std::span<const std::byte> memory);

/// Releases each huge page of a Buffer once all its elements are released. Each element may be
/// released once, from any thread.
class PageReleaser {
public:
    PageReleaser() = default;
    template <class T>
    explicit PageReleaser(std::span<const T> elements)
        : memory_(std::as_bytes(elements)),
          element_size_(sizeof(T)),
          released_bytes_(memory_.size() / huge_page_size) {}

    void release_range(std::size_t begin, std::size_t end);
    void release_elements(std::span<const std::uint32_t> indices);

private:
    void add_released_bytes(std::size_t page, std::uint32_t bytes);

    std::span<const std::byte> memory_;
    std::size_t element_size_ = 0;
    /// For each complete page.
    std::vector<std::atomic<std::uint32_t>> released_bytes_;
};

}  // namespace sunlit
