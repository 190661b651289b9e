// The module's only exported symbol.
#include "core/io/map/gdal/module.hpp"

extern "C" const sunlit::gdal::Functions sunlit_module_functions{
    .describe_raster = sunlit::gdal::describe_raster,
    .read_heights = sunlit::gdal::read_heights,
    .read_colors = sunlit::gdal::read_colors,
    .create_tiff = sunlit::gdal::create_tiff,
    .describe_crs = sunlit::gdal::describe_crs,
    .convert_geo_keys = sunlit::gdal::convert_geo_keys,
    .compute_ground_frame = sunlit::gdal::compute_ground_frame,
    .transform_points = sunlit::gdal::transform_points};
