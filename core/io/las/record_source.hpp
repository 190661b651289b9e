// The point records of a LAS or LAZ file, in chunks that can be read in parallel.
#pragma once

#include "core/io/las/las_header.hpp"
#include "core/io/las/laz_interface.hpp"

namespace sunlit::las {

struct RecordSource {
    /// Of the records that a reader yields.
    int format = 0;
    std::size_t record_size = 0;
    /// Ranges of this many points can be read independently.
    std::uint64_t chunk_point_count = 0;
    /// Throws Error.
    std::function<RecordReader()> open_reader;
};

/// Uncompressed chunks have about `chunk_bytes`. `source` must outlive the result. Throws Error.
RecordSource make_record_source(const InputFile& source, const Header& header,
                                std::size_t chunk_bytes);

}  // namespace sunlit::las
