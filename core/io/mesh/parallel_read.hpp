// Reading the chunks of a file in parallel. Of several errors, the one in the first chunk is
// thrown, so that a message does not depend on timing.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "core/io/file/input_file.hpp"
#include "parallel/pool.hpp"

namespace sunlit {

/// Calls `job(index, workspace)` for each index below `count`. Each thread has one `Workspace`.
template <class Workspace = Buffer<char>, class Job>
void for_each_chunk(std::size_t count, const Job& job) {
    std::mutex mutex;
    std::exception_ptr first_error;
    std::atomic<std::size_t> first_failed{count};
    parallel::for_each_dynamic(count, [&](const parallel::NextIndex& next) {
        Workspace workspace;
        for (std::size_t index = 0; next(index) && index < first_failed;) {
            try {
                job(index, workspace);
            } catch (...) {
                const std::lock_guard lock(mutex);
                if (index < first_failed) {
                    first_failed = index;
                    first_error = std::current_exception();
                }
            }
        }
    });
    if (first_error) {
        std::rethrow_exception(first_error);
    }
}

/// Like `for_each_chunk`, for jobs that fill an array in order. Each thread takes a long range,
/// since threads that touch the same new huge page would each clear one.
template <class Job>
void for_each_chunk_in_ranges(std::size_t count, const Job& job) {
    const std::size_t range_count = std::min<std::size_t>(count, 8 * parallel::get_concurrency());
    for_each_chunk(range_count, [&](std::size_t range_index, Buffer<char>& scratch) {
        const std::size_t end = count * (range_index + 1) / range_count;
        for (std::size_t index = count * range_index / range_count; index < end; ++index) {
            job(index, scratch);
        }
    });
}

/// The byte range of `count` records of `stride` bytes each.
struct RecordRange {
    std::uint64_t offset;
    std::size_t stride;
    std::size_t count;
};

/// Calls `read(bytes, first, count)` for blocks of records of about `chunk_bytes`.
template <class Read>
void for_each_record_block(const InputFile& source, const RecordRange& records,
                           std::size_t chunk_bytes, const Read& read) {
    const std::size_t block = chunk_bytes / records.stride + 1;
    const auto read_block = [&](std::size_t index, Buffer<char>& scratch) {
        const std::size_t first = index * block;
        const std::size_t count = std::min(block, records.count - first);
        read(source.read(records.offset + first * records.stride, count * records.stride, scratch),
             first, count);
    };
    for_each_chunk_in_ranges(parallel::chunk_count(records.count, block), read_block);
}

inline Buffer<char> read_in_parallel(const InputFile& source, std::uint64_t offset,
                                     std::size_t size) {
    Buffer<char> bytes(size);
    const auto copy = [&](const char* block, std::size_t first, std::size_t count) {
        std::copy_n(block, count, &bytes[first]);
    };
    for_each_record_block(source, {offset, 1, size}, 1 << 17, copy);
    return bytes;
}

}  // namespace sunlit
