#include "core/io/scene_file/object_tables.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "core/base/text.hpp"
#include "core/io/file/decompress.hpp"
#include "core/io/map/map_frame.hpp"
#include "core/io/scene_file/field_tables.hpp"
#include "core/io/scene_file/object_groups.hpp"
#include "core/scene/field_transform.hpp"
#include "core/scene/merge.hpp"
#include "core/scene/options/option_table.hpp"
#include "core/scene/parts/part_tree.hpp"

namespace sunlit {
namespace {

/// Counter-clockwise, seen from the tip of `axis`.
Transform make_axis_rotation(int axis, double degrees) {
    const double cosine = std::cos(radians(degrees));
    const double sine = std::sin(radians(degrees));
    const int from = (axis + 1) % 3;
    const int to = (axis + 2) % 3;
    std::array<Vec3, 3> columns{};
    columns[axis][axis] = 1;
    columns[from][from] = columns[to][to] = cosine;
    columns[from][to] = sine;
    columns[to][from] = -sine;
    return {columns[0], columns[1], columns[2]};
}

Transform read_transform(Table& table) {
    const Vec3 scale = table.get_extent("scale").value_or(Vec3{1, 1, 1});
    if (scale.x == 0 || scale.y == 0 || scale.z == 0) {
        table.fail("scale", "0 would flatten the object; 1 keeps its size");
    }
    Transform transform{{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}};
    const Vec3 angles = table.get_vector("rotate").value_or(Vec3{});
    for (int axis = 0; axis < 3; ++axis) {
        transform = make_axis_rotation(axis, angles[axis]) * transform;
    }
    assign(transform.translation, table.get_vector("translate"));
    return transform;
}

std::optional<Material> read_material(Table& object, Preset preset) {
    std::optional<Table> table = object.get_table("material");
    if (!table) {
        return std::nullopt;
    }
    Material material;
    assign(material.color, table->get_color("color", preset));
    assign(material.specular, table->get_number("specular", unit_range));
    assign(material.roughness, table->get_number("roughness", unit_range));
    assign(material.metallic, table->get_number("metallic", unit_range));
    assign(material.opacity, table->get_number("opacity", unit_range));
    assign(material.transmission, table->get_number("transmission", unit_range));
    assign(material.emission, table->get_color("emission", preset));
    table->reject_unknown_keys();
    return material;
}

class ObjectReader {
public:
    ObjectReader(std::filesystem::path directory, std::optional<Up> up, Preset preset,
                 LoadOptions options)
        : directory_(std::move(directory)),
          up_is_stated_(up.has_value()),
          up_(up),
          preset_(preset),
          options_(std::move(options)) {}

    void read(Table& table) {
        const std::optional<std::string> file = table.get_text("file");
        const std::optional<std::string> type = table.get_text("type");
        Object instance{.transform = read_transform(table),
                        .material = read_material(table, preset_)};
        const std::optional<std::string> name = table.get_text("name");
        ObjectGroup group{.transform = std::exchange(instance.transform, {})};
        if (file && type) {
            table.fail("type", "an object has a file or a type, not both");
        }
        if (file) {
            add_file(table, *file, instance.material, group);
        } else if (type) {
            const Field field = read_field(table, *type, preset_);
            table.reject_unknown_keys();
            // This checks the field as a whole, while the message can still have a line.
            table.with_error_context("type",
                                     [&] { compute_field_bounds(field, group.transform, Up::y); });
            instance.geometry = field;
            group.model.objects.push_back(std::move(instance));
        } else {
            table.reject_unknown_keys();
            table.fail("file", R"(this object needs file = "model.obj" or type = "sphere")");
        }
        add_root_part(
            group.model.objects,
            name.value_or(file ? get_decompressed_name(*file).stem().string() : type.value_or("")));
        groups_.push_back(std::move(group));
    }

    Scene finish(const SceneLayout& layout) {
        // Joining tiles frees each one that has no other owner.
        files_.clear();
        Scene scene =
            assemble_groups(std::move(groups_), layout.overriding_up.value_or(up_.value_or(Up::y)),
                            layout.camera, options_);
        scene.sources = std::move(sources_);
        return scene;
    }

private:
    void add_file(Table& table, const std::string& name, std::optional<Material> material,
                  ObjectGroup& group) {
        if (const std::optional<Color> color = table.get_color("color", preset_)) {
            material = material.value_or(Material{});
            material->color = *color;
        }
        const std::optional<Up> stated_up = table.get_choice("up", get_up_names());
        const std::optional<Palette> palette = read_palette(table);
        const std::optional<double> point_radius = table.get_number("point_radius", positive_range);
        LoadOptions options = options_;
        options.cell_size = table.get_number("cell_size", positive_range);
        options.height_scale = table.get_number("height_scale");
        assign(options.cell_size, options_.cell_size);
        assign(options.height_scale, options_.height_scale);
        if (group.transform != Transform{}) {
            // The transform says what the file's coordinates mean.
            options.crs = no_crs;
        }
        table.reject_unknown_keys();

        const Scene* model = nullptr;
        table.with_error_context("file", [&] { model = &load_once(name, options); });
        const Up model_up = stated_up.value_or(up_is_stated_ ? up_.value() : model->up);
        group.model = {
            .objects = model->objects, .up = model->up, .georeference = model->georeference};
        for (Object& object : group.model.objects) {
            if (auto* const mesh = std::get_if<std::shared_ptr<const Mesh>>(&object.geometry)) {
                up_ = up_.value_or(model_up);
                group.up_rotation = get_up_rotation(model_up, *up_);
                if (point_radius && (*mesh)->triangles.empty()) {
                    *mesh = set_point_radius_once(*mesh, *point_radius);
                }
            } else if (auto* const map =
                           std::get_if<HeightMap>(&std::get<Field>(object.geometry))) {
                assign(map->palette, palette);
                group.is_raster = true;
            }
            assign(object.material, material);
        }
    }

    /// Instances of a cloud with one radius share one copy.
    std::shared_ptr<const Mesh> set_point_radius_once(const std::shared_ptr<const Mesh>& cloud,
                                                      double radius) {
        std::shared_ptr<Mesh>& copy = resized_clouds_[{cloud.get(), radius}];
        if (copy == nullptr) {
            copy = std::make_shared<Mesh>(*cloud);
            copy->point_radius = radius;
        }
        return copy;
    }

    /// Reads each file once, however often it is placed.
    const Scene& load_once(const std::string& name, const LoadOptions& options) {
        const std::filesystem::path file = resolve_model_path(directory_, name);
        if (get_extension(file) == ".toml") {
            throw Error("one scene file cannot hold another; copy its objects");
        }
        const FileKey key(file, options.cell_size, options.height_scale, options.crs);
        if (!files_.contains(key)) {
            const Scene& model = files_.emplace(key, load(file, options)).first->second;
            sources_.append_range(model.sources);
        }
        return files_.at(key);
    }

    using FileKey = std::tuple<std::filesystem::path, std::optional<double>, std::optional<double>,
                               std::string>;

    std::filesystem::path directory_;
    bool up_is_stated_;
    std::optional<Up> up_;
    Preset preset_;
    LoadOptions options_;
    std::map<FileKey, Scene> files_;
    std::map<std::pair<const Mesh*, double>, std::shared_ptr<Mesh>> resized_clouds_;
    std::vector<ObjectGroup> groups_;
    std::vector<std::filesystem::path> sources_;
};

}  // namespace

std::filesystem::path resolve_model_path(const std::filesystem::path& directory, std::string name) {
    if (std::error_code ignored; !std::filesystem::exists(directory / name, ignored)) {
        std::ranges::replace(name, '\\', '/');
    }
    return directory / name;
}

Scene read_objects(std::vector<Table>& tables, const std::filesystem::path& directory,
                   const SceneLayout& layout, Preset preset, const LoadOptions& options) {
    ObjectReader reader(directory, layout.stated_up, preset, options);
    for (Table& table : tables) {
        reader.read(table);
    }
    return reader.finish(layout);
}

}  // namespace sunlit
