// What the LAZ module offers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

namespace sunlit::las {

using RecordConsumer = std::function<void(const char* records, std::size_t count)>;

/// Passes a range of point records to `consume`, in order. For one thread. Throws Error.
using RecordReader =
    std::function<void(std::uint64_t first, std::uint64_t count, const RecordConsumer& consume)>;

/// Whatever the file's point format, its records are decompressed into this one.
inline constexpr int decompressed_format = 7;

struct LazFunctions {
    /// Throws Error.
    RecordReader (*open_reader)(const std::filesystem::path& file);
};

}  // namespace sunlit::las
