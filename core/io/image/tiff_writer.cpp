#include "core/io/image/tiff_writer.hpp"

#include <fstream>

#include "core/base/error_context.hpp"
#include "core/io/map/gdal_interface.hpp"

namespace sunlit {
namespace {

std::filesystem::path check_seekable(std::filesystem::path path) {
    if (is_stream(path)) {
        throw Error(path.string() + ": a TIFF cannot be written to a pipe or device");
    }
    return path;
}

}  // namespace

TiffWriter::TiffWriter(const std::filesystem::path& path, int row_count,
                       std::optional<MapGrid> grid)
    : file_(check_seekable(path)), row_count_(row_count), grid_(std::move(grid)) {}

void TiffWriter::append_rows(const Raster& band) {
    if (!has_header_) {
        gdal::TiffLayout layout{band.width, row_count_, int(band.channels.size()),
                                std::array{"Byte", "Int32", "Float32"}[std::size_t(band.type)]};
        if (band.channels.front() == "Z" || band.channels.front() == "id") {
            layout.no_data = band.type == SampleType::int32 ? -1 : Bounds::infinity;
        }
        if (grid_) {
            layout.pixel_to_map = grid_->pixel_to_map;
            layout.crs = grid_->crs;
        }
        file_.seek(with_error_context(file_.path().string(), [&] {
            return gdal::load_functions().create_tiff(file_.get_temporary_path(), layout);
        }));
        has_header_ = true;
    }
    const std::size_t sample_size = band.type == SampleType::uint8 ? 1 : 4;
    file_.write(band.data, sample_size * band.channels.size() * band.width * band.height);
}

void write_tiff(const Raster& raster, const std::filesystem::path& file,
                const std::optional<MapGrid>& grid) {
    TiffWriter writer(file, raster.height, grid);
    writer.append_rows(raster);
    writer.commit();
}

bool has_sunlit_tiff_tag(const std::filesystem::path& file) {
    // The tag's text follows the directory and the tables of at most 4096 strips.
    std::string prefix(std::size_t{1} << 17, ' ');
    std::ifstream(file, std::ios::binary).read(prefix.data(), std::ssize(prefix));
    using namespace std::string_view_literals;
    return prefix.contains("\0sunlit\0"sv);
}

}  // namespace sunlit
