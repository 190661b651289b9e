// Poses in JSON: NeRF-style transforms.json, and sunlit's own statistics.
#include <format>
#include <nlohmann/json.hpp>

#include "core/base/error_context.hpp"
#include "core/base/parse_value.hpp"
#include "core/io/camera/camera_files.hpp"
#include "core/io/file/atomic_file.hpp"
#include "core/io/file/decompress.hpp"

namespace sunlit {
namespace {

using nlohmann::json;

constexpr Range json_side_range{0, max_resolution};

/// From the first three rows of a list of rows.
Transform read_matrix(const json& rows) {
    const auto read_column = [&](int column) {
        return Vec3{rows.at(0).at(column), rows.at(1).at(column), rows.at(2).at(column)};
    };
    return {read_column(0), read_column(1), read_column(2), read_column(3)};
}

/// Converts either way between OpenGL's camera axes (y up, z backward) and OpenCV's.
Transform flip_camera_axes(const Transform& pose) {
    return {pose.x, -pose.y, -pose.z, pose.translation};
}

/// The first bytes of a PNG file give its size. The original NeRF scenes state it nowhere else.
std::array<int, 2> read_png_size(const std::filesystem::path& file) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
        return {};
    }
    const std::string header = InputFile(file).excerpt(0, 24);
    if (header.size() < 24 || !header.starts_with("\x89PNG")) {
        return {};
    }
    std::array<std::uint32_t, 2> sides;
    header.copy(reinterpret_cast<char*>(sides.data()), sizeof(sides), 16);
    return {json_side_range.check_integer(std::byteswap(sides[0])),
            json_side_range.check_integer(std::byteswap(sides[1]))};
}

/// A frame's own values override those of the document.
void add_nerf_frame(const json& document, const json& frame, const std::filesystem::path& directory,
                    CameraSet& cameras) {
    const auto find_number = [&](const char* key) -> std::optional<double> {
        const json& owner = frame.contains(key) ? frame : document;
        return owner.contains(key) ? std::optional(owner[key].get<double>()) : std::nullopt;
    };
    std::vector<double> coefficients = frame.value(
        "distortion_params", document.value("distortion_params", std::vector<double>()));
    for (const char* key : {"k1", "k2", "k3", "k4", "p1", "p2"}) {
        coefficients.push_back(find_number(key).value_or(0));
    }
    reject_distortion(document.value("is_fisheye", false)
                          ? "FISHEYE"
                          : frame.value("camera_model", document.value("camera_model", "OPENCV")),
                      coefficients);

    PosedImage image{.name = frame.value("file_path", std::format("{:04}", cameras.images.size())),
                     .width = json_side_range.check_integer(find_number("w").value_or(0)),
                     .height = json_side_range.check_integer(find_number("h").value_or(0))};
    std::filesystem::path photo = directory / image.name;
    photo += photo.has_extension() ? "" : ".png";
    cameras.sources.push_back(photo);
    if (image.width == 0) {
        std::tie(image.width, image.height) = read_png_size(photo);
    }
    const double width = std::max(image.width, 1);
    const double height = std::max(image.height, 1);
    const auto find_focal_length = [&](const char* key, const char* angle_key, double side) {
        return find_number(key).or_else([&] {
            return find_number(angle_key).transform(
                [&](double angle) { return side / 2 / std::tan(angle / 2); });
        });
    };
    const std::optional<double> focal_x = find_focal_length("fl_x", "camera_angle_x", width);
    const std::optional<double> focal_y = find_focal_length("fl_y", "camera_angle_y", height);
    if ((!focal_x && !focal_y) ||
        (image.width == 0 && (find_number("fl_x") || find_number("cx")))) {
        throw Error("expected camera_angle_x, or fl_x with w and h");
    }
    image.camera = {
        .pose = flip_camera_axes(read_matrix(frame.at("transform_matrix"))),
        .intrinsics = Intrinsics{focal_x ? *focal_x : *focal_y, focal_y ? *focal_y : *focal_x,
                                 find_number("cx").value_or(width / 2),
                                 find_number("cy").value_or(height / 2)}};
    cameras.images.push_back(std::move(image));
}

PosedImage read_statistics_camera(const json& camera, const std::string& name) {
    const json& matrix = camera.at("intrinsics");
    return {.name = name,
            .width = json_side_range.check_integer(camera.at("width")),
            .height = json_side_range.check_integer(camera.at("height")),
            .camera = {.orthographic = camera.at("orthographic"),
                       .pose = invert_transform(read_matrix(camera.at("world_to_camera"))),
                       .intrinsics = Intrinsics{matrix.at(0).at(0), matrix.at(1).at(1),
                                                matrix.at(0).at(2), matrix.at(1).at(2)}}};
}

CameraSet read_camera_document(const json& document, const std::filesystem::path& file) {
    CameraSet cameras{.sources = {file}};
    if (document.contains("frames")) {
        for (const json& frame : document["frames"]) {
            with_error_context(std::format("frame {}", cameras.images.size()), [&] {
                add_nerf_frame(document, frame, file.parent_path(), cameras);
            });
        }
    } else if (document.contains("pictures")) {
        for (const json& entry : document["pictures"]) {
            cameras.images.push_back(
                read_statistics_camera(entry.at("camera"), entry.at("output")));
        }
    } else if (document.contains("camera")) {
        cameras.images.push_back(read_statistics_camera(document["camera"], "0000"));
    } else {
        throw Error(
            "no poses: expected the \"frames\" of a transforms.json, or the \"camera\" of a "
            "--stats file");
    }
    return cameras;
}

}  // namespace

CameraSet read_camera_json(const std::filesystem::path& file) {
    const auto source = decompress(std::make_unique<const InputFile>(file));
    return with_error_context(file, [&] {
        try {
            return read_camera_document(json::parse(source->excerpt(0, source->size())), file);
        } catch (const json::exception& error) {
            const std::string_view message = error.what();
            throw Error(std::string(message.substr(message.find("] ") + 2)));
        }
    });
}

void write_transforms_json(const std::filesystem::path& file, std::span<const PosedImage> images) {
    json document{{"camera_model", "OPENCV"}, {"frames", json::array()}};
    json first_intrinsics;
    bool shares_intrinsics = true;
    for (const PosedImage& image : images) {
        const auto [focal_x, focal_y, center_x, center_y] = image.camera.intrinsics.value();
        json frame{{"w", image.width},
                   {"h", image.height},
                   {"fl_x", focal_x},
                   {"fl_y", focal_y},
                   {"cx", center_x},
                   {"cy", center_y},
                   {"camera_angle_x", 2 * std::atan(image.width / (2 * focal_x))}};
        first_intrinsics = first_intrinsics.is_null() ? frame : first_intrinsics;
        shares_intrinsics = shares_intrinsics && frame == first_intrinsics;
        const auto [x, y, z, position] = flip_camera_axes(image.camera.pose.value());
        frame["file_path"] = image.name.string();
        frame["transform_matrix"] = {{x.x, y.x, z.x, position.x},
                                     {x.y, y.y, z.y, position.y},
                                     {x.z, y.z, z.z, position.z},
                                     {0, 0, 0, 1}};
        document["frames"].push_back(std::move(frame));
    }
    // The original NeRF loader reads the intrinsics only here.
    if (shares_intrinsics && !images.empty()) {
        document.update(first_intrinsics);
    }
    write_file(file, document.dump(2, ' ', false, json::error_handler_t::replace) + '\n');
}

}  // namespace sunlit
