#include "core/base/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace sunlit {
namespace {

/// Applies `advice` to the pages that lie entirely within `memory`.
void advise_pages(std::span<const std::byte> memory, int advice) {
    static const std::size_t page_size = sysconf(_SC_PAGESIZE);
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory.data()) % page_size;
    if (memory.size() >= skipped + page_size) {
        madvise(const_cast<std::byte*>(memory.data() + skipped),
                (memory.size() - skipped) / page_size * page_size, advice);
    }
}

}  // namespace

void release_pages(std::span<const std::byte> memory) { advise_pages(memory, MADV_DONTNEED); }

void disable_huge_pages(std::span<const std::byte> memory) {
    if (memory.size() >= huge_page_size) {
        advise_pages(memory, MADV_NOHUGEPAGE);
    }
}

void PageReleaser::release_range(std::size_t begin, std::size_t end) {
    for (std::size_t offset = begin * element_size_; offset < end * element_size_;) {
        const std::size_t page = offset / huge_page_size;
        const std::size_t next = std::min((page + 1) * huge_page_size, end * element_size_);
        add_released_bytes(page, next - offset);
        offset = next;
    }
}

void PageReleaser::release_elements(std::span<const std::uint32_t> indices) {
    if (released_bytes_.empty()) {
        return;
    }
    // A local histogram keeps the atomic additions to one a page.
    std::vector<std::uint32_t> element_counts(released_bytes_.size() + 1);
    const std::size_t size = element_size_;
    for (const std::size_t index : indices) {
        if (index * size % huge_page_size + size <= huge_page_size) [[likely]] {
            ++element_counts[index * size / huge_page_size];
        } else {
            release_range(index, index + 1);
        }
    }
    for (std::size_t page = 0; page < element_counts.size(); ++page) {
        add_released_bytes(page, element_counts[page] * size);
    }
}

void PageReleaser::add_released_bytes(std::size_t page, std::uint32_t bytes) {
    if (bytes == 0 || page >= released_bytes_.size()) {
        return;
    }
    if (const std::uint32_t total = released_bytes_[page] += bytes; total == huge_page_size) {
        release_pages(memory_.subspan(page * huge_page_size, huge_page_size));
    }
}

}  // namespace sunlit
