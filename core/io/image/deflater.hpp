// Quick deflate compression, through ISA-L.
#pragma once

#include <isa-l/igzip_lib.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <sunlit/buffer.hpp>
#include <sunlit/error.hpp>

namespace sunlit {

/// One thread's scratch memory.
class Deflater {
public:
    enum class Framing : std::uint8_t {
        /// Blocks that end on a byte boundary, so that others can follow.
        part,
        last_part,
        zlib
    };

    /// The result lasts until the next call.
    std::string_view compress(std::span<std::uint8_t> bytes, Framing framing) {
        // Deflate stores what it cannot compress, at five bytes for each 64 kB.
        deflated_.resize(bytes.size() + bytes.size() / 1000 + 1000);
        isal_zstream stream;
        isal_deflate_stateless_init(&stream);
        stream.level = 1;
        stream.level_buf = tables_.data();
        stream.level_buf_size = tables_.size();
        stream.gzip_flag = framing == Framing::zlib ? IGZIP_ZLIB : IGZIP_DEFLATE;
        stream.end_of_stream = framing == Framing::part ? 0 : 1;
        stream.flush = framing == Framing::part ? FULL_FLUSH : NO_FLUSH;
        stream.next_in = bytes.data();
        stream.avail_in = bytes.size();
        stream.next_out = deflated_.data();
        stream.avail_out = deflated_.size();
        if (isal_deflate_stateless(&stream) != COMP_OK) {
            throw Error("compressing the image failed");
        }
        return {reinterpret_cast<char*>(deflated_.data()), stream.total_out};
    }

private:
    Buffer<std::uint8_t> deflated_;
    Buffer<std::uint8_t> tables_ = Buffer<std::uint8_t>(ISAL_DEF_LVL1_LARGE);
};

}  // namespace sunlit
