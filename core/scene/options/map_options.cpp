// The options for data with map coordinates.
#include "core/scene/options/option_table.hpp"

namespace sunlit {

void add_map_options(std::vector<Option>& table) {
    OptionGroupBuilder model(table, "Maps", OptionScope::model);
    model.add({"crs", "EPSG:N",
               "The coordinate system of inputs that name none; `none` keeps points that look like "
               "degrees as they are"},
              OptionType::text,
              [](Configuration& target, const std::string& value) { target.load.crs = value; });
    model.add_path({"drape", "IMAGE", "Color terrain with an orthophoto"},
                   SUNLIT_MEMBER(edits.drape_file));

    OptionGroupBuilder image(table, "Maps", OptionScope::image);
    image
        .add_flag({"map", "",
                   "North up, from straight above, one pixel a cell or `--cell-size`. A `.tif` "
                   "image or layer is then a GeoTIFF"},
                  SUNLIT_MEMBER(is_map), "no-map")
        .excludes = {"camera",          "cameras",       "views",      "turntable",
                     "camera-position", "camera-target", "camera-yaw", "camera-pitch",
                     "camera-roll",     "zoom"};
    image.add_number({"north", "DEGREES", "True north, clockwise from the model's north",
                      "from the CRS, else 0"},
                     SUNLIT_MEMBER(sun_clock.stated_north_degrees), angle_range);
}

}  // namespace sunlit
