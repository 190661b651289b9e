// OpenEXR with ZIP compression. The library writes the file's structure; the chunks are compressed
// here, because it would do that on one thread, or on threads of its own.
#include <half.h>
#include <openexr.h>

#include <cstring>
#include <exception>
#include <format>
#include <map>
#include <utility>

#include "core/io/image/deflater.hpp"
#include "core/io/image/encode.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// The format fixes this for ZIP.
constexpr int exr_chunk_rows = 16;
/// Chunks compressed before any is written; this bounds the memory that they take.
constexpr std::size_t exr_chunks_at_once = 32;

class ExrWriter {
public:
    explicit ExrWriter(AtomicFile& file) : file_(file) {}
    ExrWriter(const ExrWriter&) = delete;
    ExrWriter& operator=(const ExrWriter&) = delete;
    ~ExrWriter() { exr_finish(&context_); }

    void start(const Raster& raster, exr_pixel_type_t type) {
        file_.seek(0);  // Refuses a pipe before anything has gone down it.
        exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
        setup.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
        setup.user_data = this;
        setup.write_fn = write;
        // The library gets no real name, since it may delete a file that it thinks unfinished.
        check(exr_start_write(&context_, "/", EXR_WRITE_FILE_DIRECTLY, &setup));
        int part = 0;
        check(exr_add_part(context_, nullptr, EXR_STORAGE_SCANLINE, &part));
        check(exr_initialize_required_attr_simple(context_, part, raster.width, raster.height,
                                                  EXR_COMPRESSION_ZIP));
        for (const std::string& name : raster.channels) {
            check(exr_add_channel(context_, part, name.c_str(), type, EXR_PERCEPTUALLY_LOGARITHMIC,
                                  1, 1));
        }
        check(exr_write_header(context_));
    }

    /// In order; the last one completes the file.
    void add_chunk(int first_row, const std::string& bytes) {
        check(exr_write_scanline_chunk(context_, 0, first_row, bytes.data(), bytes.size()));
    }

private:
    /// An exception cannot pass through the library's C, so it waits for `check`.
    static std::int64_t write(exr_const_context_t /*context*/, void* writer, const void* bytes,
                              std::uint64_t count, std::uint64_t offset,
                              exr_stream_error_func_ptr_t /*report*/) {
        auto& self = *static_cast<ExrWriter*>(writer);
        try {
            self.file_.seek(offset);
            self.file_.write(bytes, count);
            return static_cast<std::int64_t>(count);
        } catch (...) {
            self.failure_ = std::current_exception();
            return -1;
        }
    }

    void check(exr_result_t result) const {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        if (result != EXR_ERR_SUCCESS) {
            throw Error(std::format("{}: {}", file_.path().string(),
                                    exr_get_default_error_message(result)));
        }
    }

    AtomicFile& file_;
    exr_context_t context_ = nullptr;
    std::exception_ptr failure_;
};

/// One thread's scratch memory for turning rows into a chunk.
class ChunkCompressor {
public:
    ChunkCompressor(const Raster& raster, bool as_half) : raster_(raster), as_half_(as_half) {
        for (const std::string& name : raster.channels) {
            channels_by_name_.emplace(name, channels_by_name_.size());
        }
    }

    std::string compress(int first_row) {
        lay_out(first_row, std::min(first_row + exr_chunk_rows, raster_.height));
        // The even bytes, then the odd ones, each as its difference from the last plus 128.
        const std::size_t pairs = planar_.size() / 2;
        predicted_.resize(planar_.size());
        const std::uint8_t* const in = planar_.data();
        std::uint8_t* const out = predicted_.data();
        for (std::size_t i = 1; i < pairs; ++i) {
            out[i] = in[2 * i] - in[2 * i - 2] + 128;
            out[pairs + i] = in[2 * i + 1] - in[2 * i - 1] + 128;
        }
        out[0] = in[0];
        out[pairs] = in[1] - in[2 * pairs - 2] + 128;
        // Readers take a chunk that is not smaller to be stored as it is.
        const std::string_view packed = deflater_.compress(predicted_, Deflater::Framing::zlib);
        return packed.size() < planar_.size() ? std::string(packed)
                                              : std::string(planar_.begin(), planar_.end());
    }

private:
    /// Each row holds one channel after another, in the order of their names.
    void lay_out(int first_row, int end_row) {
        const std::size_t width = raster_.width;
        const std::size_t stride = 4 * raster_.channels.size();
        const std::size_t line_bytes = width * (as_half_ ? 2 : 4);
        planar_.resize((end_row - first_row) * raster_.channels.size() * line_bytes);
        std::uint8_t* out = planar_.data();
        for (int row = first_row; row < end_row; ++row) {
            for (const auto& [name, channel] : channels_by_name_) {
                const std::uint8_t* const in = raster_.data + row * width * stride + 4 * channel;
                if (as_half_) {
                    for (std::size_t x = 0; x < width; ++x) {
                        float value = 0;
                        std::memcpy(&value, in + x * stride, 4);
                        const std::uint16_t bits = Imath::half(value).bits();
                        std::memcpy(out + 2 * x, &bits, 2);
                    }
                } else {
                    for (std::size_t x = 0; x < width; ++x) {
                        std::memcpy(out + 4 * x, in + x * stride, 4);
                    }
                }
                out += line_bytes;
            }
        }
    }

    const Raster& raster_;
    bool as_half_;
    std::map<std::string, std::size_t> channels_by_name_;
    Buffer<std::uint8_t> planar_;
    Buffer<std::uint8_t> predicted_;
    Deflater deflater_;
};

}  // namespace

void write_exr(const Raster& raster, bool as_half, AtomicFile& file) {
    const exr_pixel_type_t wide_type =
        raster.type == SampleType::int32 ? EXR_PIXEL_UINT : EXR_PIXEL_FLOAT;
    ExrWriter writer(file);
    writer.start(raster, as_half ? EXR_PIXEL_HALF : wide_type);
    const std::size_t count = parallel::chunk_count(raster.height, exr_chunk_rows);
    for (std::size_t first = 0; first < count; first += exr_chunks_at_once) {
        std::vector<std::string> chunks(std::min(exr_chunks_at_once, count - first));
        parallel::for_each_dynamic(chunks.size(), [&](const parallel::NextIndex& next) {
            ChunkCompressor compressor(raster, as_half);
            for (std::size_t i = 0; next(i);) {
                chunks[i] = compressor.compress((first + i) * exr_chunk_rows);
            }
        });
        for (std::size_t i = 0; i < chunks.size(); ++i) {
            writer.add_chunk((first + i) * exr_chunk_rows, chunks[i]);
        }
    }
}

}  // namespace sunlit
