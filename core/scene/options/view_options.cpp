// The options that position the camera and the sun.
#include "core/scene/local_time.hpp"
#include "core/scene/options/option_table.hpp"

namespace sunlit {
namespace {

constexpr Range elevation_range{-90, 90};

constexpr Range lens_shift_range{-10, 10};

std::vector<std::string> list_pose_options() {
    return {"camera-position", "camera-target", "camera-yaw",
            "camera-pitch",    "camera-roll",   "turntable"};
}

void set_lens_shift(Configuration& target, const std::string& value) {
    const std::vector<std::string_view> fields = split_list(value, ',');
    if (fields.size() != 2) {
        throw Error("'" + value + "' is not two numbers such as 0,0.2");
    }
    target.image.camera.lens_shift = {lens_shift_range.check(parse_number(fields[0])),
                                      lens_shift_range.check(parse_number(fields[1]))};
}

void add_pose_options(OptionGroupBuilder group) {
    Option& cameras = group.add_path(
        {"cameras", "PATH",
         "One image for each pose of a COLMAP model, a `transforms.json` or a `--stats` file"},
        SUNLIT_MEMBER(batch.cameras_path));
    cameras.excludes = list_pose_options();
    cameras.excludes.append_range(std::array{"camera", "fov", "lens-shift", "ortho-height",
                                             "orthographic", "sun-sweep", "views", "zoom"});
    group
        .add_number({"views", "N", "N poses spread around the model"},
                    SUNLIT_MEMBER(batch.view_count), {1, max_frame_count})
        .excludes = {"camera",       "camera-position", "camera-yaw",
                     "camera-pitch", "sun-sweep",       "turntable"};
    group
        .add_number({"seed", "N", "Chooses among the sets of `--views`", "0"},
                    SUNLIT_MEMBER(batch.seed), {0, 2'147'483'647})
        .needs = {"views"};
    group
        .add_path(
            {"export-cameras", "PATH",
             "Write the poses as a `transforms.json` or, for any other name, a COLMAP directory"},
            SUNLIT_MEMBER(batch.camera_export_path))
        .excludes = {"ortho-height", "orthographic"};
}

void add_camera_options(OptionGroupBuilder group) {
    group.add_vector({"camera-position", "X,Y,Z", "In the model's coordinates",
                      "a three-quarter view that frames the model"},
                     SUNLIT_MEMBER(image.camera.position));
    group.add_vector({"camera-target", "X,Y,Z", "The point at the center of the image"},
                     SUNLIT_MEMBER(image.camera.target));
    group.add_number(
        {"camera-yaw", "DEGREES", "Around the model, counter-clockwise from above; 0 looks north"},
        SUNLIT_MEMBER(image.camera.yaw_degrees), angle_range);
    group.add_number({"camera-pitch", "DEGREES", "Above the horizon; 90 looks straight down"},
                     SUNLIT_MEMBER(image.camera.pitch_degrees), elevation_range);
    group
        .add_number({"zoom", "FACTOR", "Magnifies the image", "1"},
                    SUNLIT_MEMBER(image.camera.zoom), {0.001, 100'000})
        .key = "camera.zoom";
    group
        .add_number({"fov", "DEGREES", "The vertical field of view", "30"},
                    SUNLIT_MEMBER(image.camera.fov_degrees), {0.01, 179})
        .key = "camera.fov";
    group
        .add_flag({"orthographic", "", "A parallel projection", "perspective"},
                  SUNLIT_MEMBER(image.camera.orthographic), "perspective")
        .key = "camera.orthographic";
    group.add_number(
        {"camera-roll", "DEGREES", "Turns the camera clockwise around its view axis", "0"},
        SUNLIT_MEMBER(image.camera.roll_degrees), angle_range);
    group
        .add_number(
            {"ortho-height", "SIZE", "The height of an orthographic view, in the model's units"},
            SUNLIT_MEMBER(image.camera.ortho_height), positive_range)
        .key = "camera.ortho_height";
    Option& shift =
        group.add({"lens-shift", "X,Y",
                   "Moves the view right and up, in widths and heights of the image", "0,0"},
                  OptionType::vector, set_lens_shift);
    shift.key = "camera.lens_shift";
    shift.validate = [](Configuration& target) {
        for (const double fraction : target.image.camera.lens_shift) {
            lens_shift_range.check(fraction);
        }
    };
    Option& name = group.add(
        {"camera", "NAME", "A camera of the glTF file, by name or by number from 0"},
        OptionType::text,
        [](Configuration& target, const std::string& value) { target.camera_name = value; });
    name.key = "camera.name";
    name.excludes = list_pose_options();
}

/// Replaces a direction vector, and keeps the other angle of an earlier layer.
SunAngles& select_sun_angles(Configuration& target) {
    if (!std::holds_alternative<SunAngles>(target.image.sun.direction)) {
        target.image.sun.direction = SunAngles{};
    }
    target.sun_clock.time_texts.clear();
    return std::get<SunAngles>(target.image.sun.direction);
}

void add_sun_options(OptionGroupBuilder group) {
    Option& direction =
        group.add({"sun-direction", "X,Y,Z", "Toward the sun", "over the camera's left shoulder"},
                  OptionType::vector, [](Configuration& target, const std::string& value) {
                      target.image.sun.direction = check_direction(parse_vector(value));
                      target.sun_clock.time_texts.clear();
                  });
    direction.excludes = {"sun-azimuth", "sun-elevation"};
    direction.validate = [](Configuration& target) {
        if (const Vec3* const vector = std::get_if<Vec3>(&target.image.sun.direction)) {
            check_direction(*vector);
        }
    };
    group.add_number(
        {"sun-azimuth", "DEGREES", "Where the light comes from, clockwise from north"},
        +[](Configuration& target) -> auto& { return select_sun_angles(target).azimuth_degrees; },
        angle_range);
    group.add_number(
        {"sun-elevation", "DEGREES", "Above the horizon"},
        +[](Configuration& target) -> auto& { return select_sun_angles(target).elevation_degrees; },
        elevation_range);
    Option& time = group.add(
        {"sun-at", "[LAT,LON,]TIME",
         "The real sun, as in `48.86,2.35,2024-06-21T15:30+02:00`; the location may be the "
         "scene's. A date alone means midday there. Each one gives a frame"},
        OptionType::text, [](Configuration& target, const std::string& value) {
            // This only validates the text, since the scene's location is not yet known.
            resolve_place_and_time(value, Location{}, target.sun_clock.time_zone);
            target.sun_clock.time_texts.push_back(value);
        });
    time.excludes = {"sun-direction", "sun-azimuth", "sun-elevation"};
    time.is_repeatable = true;
    group.add({"time-zone", "NAME", "For times without `Z` or an offset, such as `Europe/Paris`"},
              OptionType::text, [](Configuration& target, const std::string& value) {
                  get_utc_offset_seconds({.time_zone = value});
                  target.sun_clock.time_zone = value;
              });
    group.add_color({"sun-color", "COLOR", "Its `r,g,b` may go up to 10", "by preset"},
                    SUNLIT_MEMBER(image.sun.color), {0, 10});
}

}  // namespace

void add_view_options(std::vector<Option>& table) {
    add_camera_options({table, "Camera", OptionScope::image});
    add_pose_options({table, "Camera", OptionScope::batch});
    add_sun_options({table, "Sun", OptionScope::image});
}

}  // namespace sunlit
