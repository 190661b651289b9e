// COLMAP's sparse models: cameras and images, as text or binary.
#include <algorithm>
#include <cstring>
#include <format>
#include <map>

#include "core/base/error_context.hpp"
#include "core/base/parse_value.hpp"
#include "core/base/text.hpp"
#include "core/io/camera/camera_files.hpp"
#include "core/io/file/atomic_file.hpp"
#include "core/io/file/decompress.hpp"

namespace sunlit {
namespace {

namespace fs = std::filesystem;

/// Its parameters are the focal lengths, the principal point, and then distortion coefficients.
struct ColmapModel {
    std::string_view name;
    std::size_t focal_count;
    std::size_t parameter_count;
};

/// In the order of their binary ids.
constexpr std::array<ColmapModel, 12> colmap_models{{{"SIMPLE_PINHOLE", 1, 3},
                                                     {"PINHOLE", 2, 4},
                                                     {"SIMPLE_RADIAL", 1, 4},
                                                     {"RADIAL", 1, 5},
                                                     {"OPENCV", 2, 8},
                                                     {"OPENCV_FISHEYE", 2, 8},
                                                     {"FULL_OPENCV", 2, 12},
                                                     {"FOV", 2, 5},
                                                     {"SIMPLE_RADIAL_FISHEYE", 1, 4},
                                                     {"RADIAL_FISHEYE", 1, 5},
                                                     {"THIN_PRISM_FISHEYE", 2, 12},
                                                     {"RAD_TAN_THIN_PRISM_FISHEYE", 2, 16}}};

/// The quaternion (w, x, y, z) and the translation of a world-to-camera transform.
using ColmapPose = std::array<double, 7>;

class ModelBuilder {
public:
    void add_camera(std::uint32_t id, const ColmapModel& model, double width, double height,
                    std::span<const double> parameters) {
        if (parameters.size() != model.parameter_count) {
            throw Error(std::format("{} has {} parameters, not {}", model.name,
                                    model.parameter_count, parameters.size()));
        }
        const std::size_t center = model.focal_count;
        reject_distortion(model.name, parameters.subspan(center + 2));
        constexpr Range side_range{1, max_resolution};
        cameras_[id] = {
            .width = side_range.check_integer(width),
            .height = side_range.check_integer(height),
            .camera = {.intrinsics = Intrinsics{parameters[0], parameters[center - 1],
                                                parameters[center], parameters[center + 1]}}};
    }

    void add_image(const ColmapPose& pose, std::uint32_t camera_id, std::string_view name) {
        if (!cameras_.contains(camera_id)) {
            throw Error(std::format("there is no camera {}", camera_id));
        }
        const auto [w, x, y, z, tx, ty, tz] = pose;
        const double s = 2 / (w * w + x * x + y * y + z * z);
        // The rows of the world-to-camera rotation are the camera's axes.
        Transform to_world{{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
                           {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
                           {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)}};
        to_world.translation = -to_world.vector({tx, ty, tz});
        PosedImage& image = images.emplace_back(cameras_[camera_id]);
        image.name = name;
        image.camera.pose = to_world;
    }

    std::vector<PosedImage> images;

private:
    std::map<std::uint32_t, PosedImage> cameras_;
};

class BinaryCursor {
public:
    explicit BinaryCursor(const fs::path& file) : file_(file) {}

    template <class T>
    T read() {
        T value;
        skip(sizeof(T), 1);
        std::memcpy(&value, file_.read(offset_ - sizeof(T), sizeof(T), scratch_), sizeof(T));
        return value;
    }

    std::string read_name() {
        constexpr std::size_t max_name_length = 4096;
        const std::string text = file_.excerpt(offset_, max_name_length);
        const std::string name = text.substr(0, text.find('\0'));
        skip(name.size() + 1, 1);
        return name;
    }

    void skip(std::uint64_t count, std::size_t size) {
        if (count > (file_.size() - offset_) / size) {
            throw Error(std::format("the file is truncated at byte {}", file_.size()));
        }
        offset_ += count * size;
    }

private:
    InputFile file_;
    Buffer<char> scratch_;
    std::uint64_t offset_ = 0;
};

void read_binary_model(const fs::path& cameras_file, const fs::path& images_file,
                       ModelBuilder& builder) {
    BinaryCursor cameras(cameras_file);
    with_error_context(cameras_file, [&] {
        for (auto count = cameras.read<std::uint64_t>(); count > 0; --count) {
            const auto [id, model_id] = cameras.read<std::array<std::uint32_t, 2>>();
            if (model_id >= colmap_models.size()) {
                throw Error(
                    std::format("unknown camera model {}; convert the model to PINHOLE", model_id));
            }
            const auto [width, height] = cameras.read<std::array<std::uint64_t, 2>>();
            std::vector<double> parameters(colmap_models[model_id].parameter_count);
            std::ranges::generate(parameters, [&] { return cameras.read<double>(); });
            builder.add_camera(id, colmap_models[model_id], width, height, parameters);
        }
    });
    BinaryCursor images(images_file);
    with_error_context(images_file, [&] {
        for (auto count = images.read<std::uint64_t>(); count > 0; --count) {
            images.skip(1, sizeof(std::uint32_t));
            const auto pose = images.read<ColmapPose>();
            const auto camera_id = images.read<std::uint32_t>();
            builder.add_image(pose, camera_id, images.read_name());
            constexpr std::size_t keypoint_size = 24;
            images.skip(images.read<std::uint64_t>(), keypoint_size);
        }
    });
}

/// Removes and returns the first word of `line`, which has no leading whitespace.
std::string_view take_word(std::string_view& line) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    line = trim_whitespace(line.substr(word.size()));
    return word;
}

std::uint32_t take_id(std::string_view& line) {
    return static_cast<std::uint32_t>(Range{0, 4294967295.0}.check(parse_number(take_word(line))));
}

/// Calls `visit` with each trimmed line that is not a comment.
void for_each_text_line(const fs::path& file, const std::function<void(std::string_view)>& visit) {
    const auto source = decompress(std::make_unique<const InputFile>(file));
    const std::string bytes = source->excerpt(0, source->size());
    const std::string_view text =
        std::string_view(bytes).substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
    for (const auto& [index, line] : std::views::enumerate(split_list(text, '\n'))) {
        if (!line.starts_with('#')) {
            with_error_context(std::format("{}:{}", file.string(), index + 1),
                               [&] { visit(line); });
        }
    }
}

void read_text_model(const fs::path& cameras_file, const fs::path& images_file,
                     ModelBuilder& builder) {
    for_each_text_line(cameras_file, [&](std::string_view line) {
        if (line.empty()) {
            return;
        }
        const std::uint32_t id = take_id(line);
        const std::string_view name = take_word(line);
        const auto* const model = std::ranges::find(colmap_models, name, &ColmapModel::name);
        if (model == colmap_models.end()) {
            throw Error(std::format("unknown camera model '{}'; convert the model to PINHOLE",
                                    make_printable(name)));
        }
        const double width = parse_number(take_word(line));
        const double height = parse_number(take_word(line));
        std::vector<double> parameters;
        while (!line.empty()) {
            parameters.push_back(parse_number(take_word(line)));
        }
        builder.add_camera(id, *model, width, height, parameters);
    });
    // A line of keypoints follows each image. It is often empty, and people often leave it out.
    bool may_be_keypoints = false;
    for_each_text_line(images_file, [&](std::string_view line) {
        const bool is_keypoints =
            may_be_keypoints &&
            line.find_first_not_of("0123456789.eE+- \t") == std::string_view::npos;
        may_be_keypoints = !line.empty() && !is_keypoints;
        if (may_be_keypoints) {
            take_id(line);
            ColmapPose pose;
            std::ranges::generate(pose, [&] { return parse_number(take_word(line)); });
            const std::uint32_t camera_id = take_id(line);
            builder.add_image(pose, camera_id, line);
        }
    });
}

ColmapPose make_colmap_pose(const Transform& to_world) {
    const auto& [x, y, z, position] = to_world;
    // Each row is the quaternion times one of its own components; the largest is the most precise.
    const std::array<std::array<double, 4>, 4> products{
        {{1 + x.x + y.y + z.z, z.y - y.z, x.z - z.x, y.x - x.y},
         {z.y - y.z, 1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x},
         {x.z - z.x, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
         {y.x - x.y, x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z}}};
    const int row = std::ranges::max(std::views::iota(0, 4), {},
                                     [&](int index) { return products[index][index]; });
    const double scale = std::copysign(0.5 / std::sqrt(products[row][row]), products[row][0]);
    const auto& q = products[row];
    return {q[0] * scale,      q[1] * scale,      q[2] * scale,     q[3] * scale,
            -dot(x, position), -dot(y, position), -dot(z, position)};
}

}  // namespace

CameraSet read_colmap_model(const fs::path& directory) {
    for (const fs::path& candidate :
         {directory, directory / "0", directory / "sparse", directory / "sparse/0"}) {
        for (const std::string extension : {".bin", ".txt"}) {
            const fs::path cameras_file = candidate / ("cameras" + extension);
            const fs::path images_file = candidate / ("images" + extension);
            if (std::error_code ignored; fs::exists(cameras_file, ignored)) {
                ModelBuilder builder;
                (extension == ".bin" ? read_binary_model : read_text_model)(cameras_file,
                                                                            images_file, builder);
                std::ranges::stable_sort(builder.images, {}, &PosedImage::name);
                return {std::move(builder.images), {cameras_file, images_file}};
            }
        }
    }
    throw Error(directory.string() +
                ": no COLMAP model: expected cameras.bin or cameras.txt in it, or in sparse/0");
}

void write_colmap_model(const fs::path& directory, std::span<const PosedImage> images) {
    std::map<std::string, std::size_t> camera_ids;
    std::string cameras_text = "# CAMERA_ID MODEL WIDTH HEIGHT fx fy cx cy\n";
    std::string images_text =
        "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, and a line of keypoints\n";
    for (const auto& [index, image] : std::views::enumerate(images)) {
        const auto [focal_x, focal_y, center_x, center_y] = image.camera.intrinsics.value();
        const auto [entry, is_new] =
            camera_ids.try_emplace(std::format("PINHOLE {} {} {} {} {} {}", image.width,
                                               image.height, focal_x, focal_y, center_x, center_y),
                                   camera_ids.size() + 1);
        cameras_text += is_new ? std::format("{} {}\n", entry->second, entry->first) : "";
        images_text += std::to_string(index + 1);
        for (const double value : make_colmap_pose(image.camera.pose.value())) {
            images_text += std::format(" {}", value);
        }
        images_text +=
            std::format(" {} {}\n\n", entry->second, make_printable(image.name.string(), 4096));
    }
    const std::vector<fs::path> files = list_camera_files(directory);
    write_file(files[0], cameras_text);
    write_file(files[1], images_text);
    write_file(files[2], "");
}

}  // namespace sunlit
