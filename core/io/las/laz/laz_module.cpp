// The module that links LASzip.
#include <laszip/laszip_api.h>

#include <algorithm>
#include <format>
#include <memory>
#include <sunlit/error.hpp>

#include "core/base/text.hpp"
#include "core/io/las/laz_interface.hpp"

namespace sunlit::las {
namespace {

/// The fields of point format 7 that sunlit uses.
struct Format7Record {
    std::array<std::int32_t, 3> coordinates;
    std::uint16_t intensity;
    std::uint8_t returns;
    std::uint8_t flags;
    std::uint8_t classification;
    std::array<std::uint8_t, 13> unused;
    std::array<std::uint16_t, 3> color;
};
static_assert(sizeof(Format7Record) == 36);

class LazReader {
public:
    explicit LazReader(const std::filesystem::path& file) {
        laszip_POINTER handle = nullptr;
        laszip_create(&handle);
        handle_.reset(handle);
        laszip_decompress_selective(
            handle, laszip_DECOMPRESS_SELECTIVE_Z | laszip_DECOMPRESS_SELECTIVE_CLASSIFICATION |
                        laszip_DECOMPRESS_SELECTIVE_FLAGS | laszip_DECOMPRESS_SELECTIVE_INTENSITY |
                        laszip_DECOMPRESS_SELECTIVE_RGB);
        laszip_BOOL is_compressed = 0;
        check_status(laszip_open_reader(handle, file.c_str(), &is_compressed));
        check_status(laszip_get_point_pointer(handle, &point_));
    }

    void read_records(std::uint64_t first, std::uint64_t count, const RecordConsumer& consume) {
        if (first != next_index_) {
            check_status(laszip_seek_point(handle_.get(), laszip_I64(first)));
        }
        for (next_index_ = first; next_index_ < first + count;) {
            const std::size_t batch_size = std::min(batch_.size(), first + count - next_index_);
            std::generate_n(batch_.begin(), batch_size, [&] { return read_record(); });
            consume(reinterpret_cast<const char*>(batch_.data()), batch_size);
            next_index_ += batch_size;
        }
    }

private:
    struct HandleCloser {
        void operator()(laszip_POINTER handle) const {
            laszip_close_reader(handle);
            laszip_destroy(handle);
        }
    };

    Format7Record read_record() {
        constexpr std::uint8_t withheld_flag = 0x04;
        check_status(laszip_read_point(handle_.get()));
        const laszip_point& point = *point_;
        return {.coordinates = {point.X, point.Y, point.Z},
                .intensity = point.intensity,
                .flags = point.withheld_flag != 0 ? withheld_flag : std::uint8_t{0},
                .classification = point.extended_classification != 0
                                      ? point.extended_classification
                                      : std::uint8_t(point.classification),
                .color = {point.rgb[0], point.rgb[1], point.rgb[2]}};
    }

    void check_status(laszip_I32 status) const {
        if (status != 0) {
            laszip_CHAR* message = nullptr;
            laszip_get_error(handle_.get(), &message);
            throw Error(std::format("the compressed data is damaged or truncated ({})",
                                    make_printable(message != nullptr ? message : "", 160)));
        }
    }

    std::unique_ptr<void, HandleCloser> handle_;
    laszip_point* point_ = nullptr;
    std::uint64_t next_index_ = 0;
    std::array<Format7Record, 4096> batch_{};
};

RecordReader open_reader(const std::filesystem::path& file) {
    return std::bind_front(&LazReader::read_records, std::make_shared<LazReader>(file));
}

}  // namespace
}  // namespace sunlit::las

extern "C" const sunlit::las::LazFunctions sunlit_module_functions{sunlit::las::open_reader};
