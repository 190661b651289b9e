// The memory behind Buffer.
#include <sys/mman.h>

#include <cstdint>
#include <new>
#include <sunlit/buffer.hpp>

#include "core/base/pages.hpp"

namespace sunlit {
namespace {

constexpr std::size_t cache_line = 64;

// Clearing one huge page costs less than faulting in a quarter of it in small ones.
constexpr bool is_large(std::size_t bytes) { return bytes >= huge_page_size / 2; }

constexpr std::size_t mapped_size(std::size_t bytes) {
    return (bytes + cache_line + huge_page_size - 1) / huge_page_size * huge_page_size;
}

void* allocate(std::size_t bytes, int extra_flags) {
    if (!is_large(bytes)) {
        return ::operator new(bytes + cache_line, std::align_val_t{cache_line});
    }
    const std::size_t size = mapped_size(bytes);
    void* const mapping = mmap(nullptr, size + huge_page_size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | extra_flags, -1, 0);
    if (mapping == MAP_FAILED) {
        throw std::bad_alloc();
    }
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page_size;
    char* const start = static_cast<char*>(mapping) + lead;
    if (lead != 0) {
        munmap(mapping, lead);
    }
    munmap(start + size, huge_page_size - lead);
    madvise(start, size, MADV_HUGEPAGE);
    return start;
}

}  // namespace

void* allocate_sparse(std::size_t bytes) { return allocate(bytes, MAP_NORESERVE); }

void* detail::allocate_bulk(std::size_t bytes) { return allocate(bytes, 0); }

void detail::free_bulk(void* memory, std::size_t bytes) noexcept {
    if (is_large(bytes)) {
        munmap(memory, mapped_size(bytes));
    } else {
        ::operator delete(memory, std::align_val_t{cache_line});
    }
}

}  // namespace sunlit
