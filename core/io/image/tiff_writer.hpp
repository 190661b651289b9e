// Writing an uncompressed TIFF or GeoTIFF, some rows at a time.
#pragma once

#include <sunlit/map.hpp>

#include "core/io/image/encode.hpp"

namespace sunlit {

/// Every failure throws Error.
class TiffWriter {
public:
    TiffWriter(const std::filesystem::path& path, int row_count, std::optional<MapGrid> grid);

    /// Adds the rows of `band` below those that were added before.
    void append_rows(const Raster& band);
    void commit() { file_.commit(); }

private:
    AtomicFile file_;
    int row_count_;
    std::optional<MapGrid> grid_;
    bool has_header_ = false;
};

void write_tiff(const Raster& raster, const std::filesystem::path& file,
                const std::optional<MapGrid>& grid);

/// Whether a TIFF names sunlit as its software. This does not load GDAL.
bool has_sunlit_tiff_tag(const std::filesystem::path& file);

}  // namespace sunlit
