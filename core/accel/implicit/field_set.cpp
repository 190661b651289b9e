#include "core/accel/implicit/field_set.hpp"

#include <deque>
#include <format>
#include <map>
#include <ranges>
#include <sunlit/error.hpp>
#include <vector>

#include "core/abi/field_views.hpp"
#include "core/accel/bvh/box_bvh.hpp"
#include "core/accel/height_map/height_pyramid.hpp"
#include "core/accel/implicit/shape_program.hpp"
#include "core/accel/point_cloud/point_bvh.hpp"
#include "core/base/bounds.hpp"
#include "core/base/color.hpp"
#include "core/scene/field_transform.hpp"
#include "core/scene/shape_bounds.hpp"
#include "core/scene/validate_field.hpp"
#include "core/scene/value_range.hpp"

namespace sunlit {
namespace {

using kernel::MarchedObject;
using kernel::max_extent;

/// An unbounded shape is drawn out to this many times the size of its subject.
constexpr float unbounded_shape_range = 1e5f;
constexpr double default_visibility = 12;
/// In visibilities.
constexpr float terrain_range = 2;

/// Gives an object, whose `to_local` so far leads to object coordinates, a local space in which
/// `origin` is at zero and each axis is multiplied by `scale`. `box` is in object coordinates.
void set_local_space(MarchedObject& object, Vec3 origin, Vec3 scale, const Bounds& box,
                     double margin) {
    Transform step{{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}};
    step.translation = -step.vector(origin);
    object.to_local = step * object.to_local;
    for (int axis = 0; axis < 3; ++axis) {
        const auto local = [&](double x, double pad) {
            return float(std::clamp<double>((x - origin[axis]) * scale[axis] + pad, -max_extent,
                                            max_extent));
        };
        object.lower[axis] = local(box.lower[axis], -margin);
        object.upper[axis] = local(box.upper[axis], margin);
    }
}

/// The working-space box of a bounded object, enlarged by more than its rounding error.
bvh::Aabb compute_working_box(const MarchedObject& object) {
    const Bounds box = transform_bounds({to_vec3(object.lower), to_vec3(object.upper)},
                                        invert_transform(object.to_local));
    const double margin = (length(box.lower) + length(box.upper)) * 0x1p-21;
    return bvh::make_aabb(
        {box.lower - Vec3{margin, margin, margin}, box.upper + Vec3{margin, margin, margin}});
}

/// Builds a top-level BVH into `bvh`, and returns its nodes, or null if there are no boxes.
const bvh::Node* build_top_level(std::span<const bvh::Aabb> boxes, const bvh::BuildKernel& kernel,
                                 bvh::Bvh& bvh) {
    if (boxes.size() > bvh::max_box_count) {
        throw Error(
            std::format("the scene has {} marched objects and point clouds; the limit is {}",
                        boxes.size(), bvh::max_box_count));
    }
    if (boxes.empty()) {
        return nullptr;
    }
    bvh = bvh::build_box_bvh(boxes, kernel);
    return bvh.nodes.data();
}

}  // namespace

struct FieldSet::Storage {
    FieldSetOptions options;

    // What the views point into.
    std::map<const Texture*, std::shared_ptr<const kernel::TextureRecord>> drapes;
    std::deque<Field> fields;
    std::deque<std::vector<kernel::ShapeInstruction>> programs;
    std::deque<Buffer<std::int32_t>> pyramids;
    std::vector<std::shared_ptr<const Mesh>> point_meshes;
    std::deque<PointBvh> point_bvhs;

    std::vector<MarchedObject> surfaces;
    std::vector<MarchedObject> unbounded_surfaces;
    std::vector<MarchedObject> clouds;
    std::vector<kernel::PointCloudView> point_clouds;
    bvh::Bvh surface_bvh;
    bvh::Bvh cloud_bvh;
    kernel::Fields view;
    bool has_ground_geometry = false;

    void add(const Shape& shape, const MarchedObject& object_template) {
        for (const ShapeComponent& component : split_components(shape)) {
            add_component(component, object_template);
        }
    }

    void add_component(const ShapeComponent& component, MarchedObject object) {
        const Bounds extent = compute_shape_extent(*component.shape);
        if (extent.empty() || length(extent.size()) == 0) {
            return;
        }
        // A component of only planes has no size of its own, and takes the scene's.
        const Bounds subject = compute_shape_subject(*component.shape);
        const Vec3 origin = subject.empty() ? object.to_local.translation : subject.centre();
        const double scale =
            subject.empty() ? 1 / (500 * length(object.to_local.x)) : 2 / length(subject.size());
        set_local_space(object, origin, {scale, scale, scale}, extent, 0.02);
        if (!is_bounded(extent)) {
            object.range = unbounded_shape_range;
            has_ground_geometry = true;
        }
        const auto& instructions = programs.emplace_back(compile_shape(component, origin, scale));
        if (std::holds_alternative<Plane>(component.shape->form)) {
            object.kind = kernel::PlaneView{instructions[0]};
        } else if (std::holds_alternative<Sphere>(component.shape->form)) {
            object.kind = kernel::SphereView{instructions[0]};
        } else {
            object.kind = kernel::ShapeView{instructions};
        }
        (is_bounded(extent) ? surfaces : unbounded_surfaces).push_back(object);
    }

    void set_drape(const Drape& drape, kernel::HeightMapView& map) {
        auto& record = drapes[drape.texture.get()];
        if (!record) {
            record = options.prepare_drape(*drape.texture);
        }
        map.drape = record.get();
        for (int axis = 0; axis < 2; ++axis) {
            const double scale = 1 / (drape.bottom_right[axis] - drape.top_left[axis]);
            map.drape_scale[axis] = float(scale);
            map.drape_offset[axis] = float(-drape.top_left[axis] * scale);
        }
    }

    void add(const HeightMap& map, MarchedObject object) {
        const HeightGrid& grid = *map.grid;
        const ValueRange range = compute_value_range(grid);
        if (range.empty()) {
            return;
        }
        const double value_scale = map.height_scale / map.cell_width;
        kernel::HeightMapView grid_view{
            .values = grid.values.data(),
            .column_count = grid.columns,
            .row_count = grid.rows,
            .base_value = value_scale < 0 ? range.highest : range.lowest,
            .value_scale = float(value_scale),
            .height = float((double(range.highest) - range.lowest) * std::abs(value_scale)),
            .palette = map.palette};
        validate_relief(grid_view.height);
        if (map.palette_range && value_scale != 0) {
            const auto [bottom, top] = *map.palette_range;
            const double scale = top != bottom ? 1 / (double(top) - bottom) : 0;
            grid_view.palette_scale = float(scale / value_scale);
            grid_view.palette_offset = float((grid_view.base_value - bottom) * scale);
        } else {
            grid_view.palette_scale = 1 / std::max(grid_view.height, 1e-20f);
        }
        if (map.drape) {
            set_drape(*map.drape, grid_view);
        }
        pyramids.push_back(build_pyramid(grid_view));
        set_local_space(object, {0, grid_view.base_value * map.height_scale, 0},
                        {1 / map.cell_width, 1 / map.cell_width, 1 / map.cell_depth}, {}, 0);
        const float margin = 0.5f + grid_view.height / 1024;
        object.lower = {0, -margin, 0};
        object.upper = {float(grid.columns - 1), grid_view.height + margin, float(grid.rows - 1)};
        object.kind = grid_view;
        object.query_footprint = 1.0f / 64;
        surfaces.push_back(object);
        has_ground_geometry = true;
    }

    void add(const Terrain& terrain, MarchedObject object) {
        const double scale = 1 / terrain.feature_size;
        const double water = terrain.water_level.value_or(-Bounds::infinity);
        const double visibility =
            terrain.visibility ? *terrain.visibility * scale : default_visibility;
        object.kind =
            kernel::TerrainView{.seed = std::int32_t(terrain.seed),
                                .octaves = terrain.octaves,
                                .height = float(terrain.height * scale),
                                .roughness = float(terrain.roughness),
                                .ridges = float(terrain.ridges),
                                .water_level = float(std::max<double>(water * scale, -max_extent)),
                                .visibility = float(visibility),
                                .palette = terrain.palette};
        constexpr double far = Bounds::infinity;
        set_local_space(object, {}, {scale, scale, scale},
                        {{-far, 0, -far}, {far, std::max(terrain.height, water), far}}, 0.002);
        object.range = float(visibility) * terrain_range;
        unbounded_surfaces.push_back(object);
        has_ground_geometry = true;
    }

    void add(const Cloud& cloud, MarchedObject object) {
        const double scale = 2 / std::min({cloud.size.x, cloud.size.y, cloud.size.z});
        object.kind = kernel::CloudView{.radii = to_float3(cloud.size * (scale / 2)),
                                        .seed = std::int32_t(cloud.seed),
                                        .extinction = float(cloud.density / 2),
                                        .billows = float(cloud.billows),
                                        .color = cloud.color,
                                        .threshold = float(cloud.threshold.value_or(0))};
        set_local_space(object, cloud.centre, {scale, scale, scale},
                        make_centered_bounds(cloud.centre, cloud.size / 2), 0.02);
        (cloud.threshold ? surfaces : clouds).push_back(object);
    }

    void add_points(const std::shared_ptr<const Mesh>& mesh, const Object& object,
                    const WorkingSpace& space, std::int32_t id) {
        PointBvh built = build_point_bvh(*mesh, object.transform, space, options.kernel,
                                         options.releases_meshes && mesh.use_count() == 1);
        if (built.get_count() == 0) {
            return;
        }
        const PointBvh& bvh = point_bvhs.emplace_back(std::move(built));
        const bool has_colors = !mesh->colors.empty() && !object.material;
        if (has_colors) {
            point_meshes.push_back(mesh);
        }
        const Material default_material{
            .color = has_colors ? Color{1, 1, 1} : Color{0.72f, 0.69f, 0.64f}, .specular = 0.15f};
        point_clouds.push_back(
            {.nodes = bvh.nodes.data(),
             .centers = {bvh.get_plane(0), bvh.get_plane(1), bvh.get_plane(2)},
             .radii = bvh.radii.data(),
             .normals = bvh.normals.data(),
             .has_discs = bvh.has_discs,
             .has_shading_normals = bvh.has_shading_normals,
             .count = int(bvh.get_count()),
             .id = id,
             .point_indices = bvh.primitive_indices.data(),
             .colors = has_colors ? mesh->colors.data() : nullptr,
             .srgb_to_linear = get_srgb_decode_table().data(),
             .material = make_material_sample(object.material.value_or(
                 mesh->materials.empty() ? default_material : mesh->materials[0]))});
    }

    void finish_view() {
        std::vector<bvh::Aabb> surface_boxes(std::from_range,
                                             surfaces | std::views::transform(compute_working_box));
        for (const PointBvh& points : point_bvhs) {
            surface_boxes.push_back(bvh::make_aabb(points.bounds));
        }
        const std::vector<bvh::Aabb> cloud_boxes(
            std::from_range, clouds | std::views::transform(compute_working_box));
        const auto terrain =
            std::ranges::find_if(unbounded_surfaces, [](const MarchedObject& object) {
                return std::holds_alternative<kernel::TerrainView>(object.kind);
            });
        view = {.surface_nodes = build_top_level(surface_boxes, options.kernel, surface_bvh),
                .surfaces = surfaces,
                .point_clouds = point_clouds,
                .unbounded_surfaces = unbounded_surfaces,
                .cloud_nodes = build_top_level(cloud_boxes, options.kernel, cloud_bvh),
                .clouds = clouds,
                .haze_terrain = terrain != unbounded_surfaces.end() ? &*terrain : nullptr};
    }
};

FieldSet::FieldSet(const Scene& scene, const WorkingSpace& space, const FieldSetOptions& options) {
    const auto storage = std::make_shared<Storage>(options);
    const double unit = 1 / space.scale;
    const Transform from_working{{unit, 0, 0}, {0, unit, 0}, {0, 0, unit}, space.origin};
    std::int32_t id = options.first_id;
    for (const Object& object : scene.objects) {
        const auto* field = std::get_if<Field>(&object.geometry);
        if (field == nullptr) {
            const auto& mesh = std::get<std::shared_ptr<const Mesh>>(object.geometry);
            if (mesh->triangles.empty()) {
                storage->add_points(mesh, object, space, id++);
            }
            continue;
        }
        validate_field(*field);
        MarchedObject object_template{
            .to_local = invert_transform(get_field_transform(*field, object.transform, scene.up)) *
                        from_working,
            .id = id++};
        if (object.material) {
            object_template.material = make_material_sample(*object.material);
        }
        std::visit([&](const auto& kind) { storage->add(kind, object_template); },
                   storage->fields.emplace_back(*field));
    }
    storage->finish_view();
    storage_ = storage;
}

const kernel::Fields* FieldSet::view() const {
    const bool empty =
        !storage_ || (storage_->surfaces.empty() && storage_->clouds.empty() &&
                      storage_->point_clouds.empty() && storage_->unbounded_surfaces.empty());
    return !empty ? &storage_->view : nullptr;
}

bool FieldSet::has_ground_geometry() const { return storage_ && storage_->has_ground_geometry; }

}  // namespace sunlit
