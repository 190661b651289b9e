#include "core/render/prepared_scene.hpp"

#include "core/base/bounds.hpp"
#include "core/scene/field_transform.hpp"
#include "core/scene/validate_scene.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

std::vector<Bounds> compute_marched_bounds(const Scene& scene) {
    std::vector<Bounds> all_bounds;
    for (const Object& object : scene.objects) {
        const auto* mesh = std::get_if<std::shared_ptr<const Mesh>>(&object.geometry);
        if (mesh == nullptr) {
            all_bounds.push_back(
                compute_field_bounds(std::get<Field>(object.geometry), object.transform, scene.up));
        } else if ((*mesh)->triangles.empty()) {
            all_bounds.push_back(
                transform_bounds(bvh::compute_vertex_bounds(**mesh), object.transform));
        }
    }
    std::erase_if(all_bounds, [](const Bounds& bounds) { return bounds.empty(); });
    return all_bounds;
}

std::shared_ptr<const kernel::TextureRecord> prepare_drape(const Texture& texture) {
    constexpr auto encoding = kernel::TextureEncoding::srgb_with_alpha;
    struct Storage {
        Mipmap mipmap;
        kernel::TextureRecord record;
    };
    const auto storage = std::make_shared<Storage>(Mipmap(texture, encoding));
    const std::span levels = storage->mipmap.get_levels();
    storage->record = {.levels = levels.data(),
                       .level_count = int(levels.size()),
                       .wrap = {Wrap::clamp, Wrap::clamp},
                       .encoding = encoding};
    return {storage, &storage->record};
}

}  // namespace

PreparedScene::Data::Data(const Scene& scene, const PrepareOptions& options, bool releases_meshes)
    : kernel(select_kernel(options.isa)), up(scene.up) {
    validate_objects(scene);
    instances = make_mesh_instances(scene);
    number_geometries(scene);
    marched_bounds = compute_marched_bounds(scene);
    if (marched_bounds.empty() && instances.empty() && !compute_plane_bounds(scene).empty()) {
        marched_bounds.push_back(compute_plane_bounds(scene));
    }
    for (const Bounds& marched : marched_bounds) {
        bounds.grow(marched);
    }
    const bvh::InstancingPlan plan = bvh::plan_instancing(instances, options.flattening_budget);
    Bounds estimate = bounds;
    estimate.grow(plan.bounds);
    space = make_working_space(estimate);
    subject = find_subject(scene, estimate);
    bvh = bvh::build_scene_bvh(instances, plan, space, {kernel.build, options.thorough},
                               releases_meshes);
    bounds.grow({space.to_scene(bvh.bounds.lower), space.to_scene(bvh.bounds.upper)});
    if (bounds.empty()) {
        throw Error(
            (instances.empty() || instances[0].mesh->name.empty() ? "the scene"
                                                                  : instances[0].mesh->name) +
            " has nothing to draw: no points, and no triangle with finite vertices and some area");
    }
    fields =
        FieldSet(scene, space,
                 {std::int32_t(instances.size()), kernel.build, releases_meshes, prepare_drape});
    landscape_camera = find_landscape_camera(scene);
}

void PreparedScene::Data::number_geometries(const Scene& scene) {
    geometries.reserve(scene.objects.size());
    for (const MeshInstance& instance : instances) {
        geometries.push_back(
            {id_count, instance.object_index, true, instance.transform.determinant() < 0});
        id_count += instance.mesh->triangles.size();
    }
    for (std::uint32_t index = 0; index < scene.objects.size(); ++index) {
        if (get_triangle_mesh(scene.objects[index]) == nullptr) {
            geometries.push_back({id_count++, index, false, false});
            has_glossy_fields |= scene.objects[index].material.transform(is_glossy).value_or(false);
        }
    }
}

kernel::MeshView PreparedScene::Data::get_mesh_view(MeshDetail detail) const {
    kernel::MeshView view = bvh.get_view();
    view.geometries = geometries.data();
    if (detail == MeshDetail::geometry || bvh.triangle_count == 0) {
        return view;
    }
    const std::scoped_lock lock(mutex_);
    if (!material_table_) {
        material_view_ = material_table_.emplace(instances).get_view();
    }
    view.materials = material_view_;
    if (detail == MeshDetail::normals) {
        normal_views_.reserve(bvh.geometries.size());
        for (std::size_t i = normal_views_.size(); i < bvh.geometries.size(); ++i) {
            normal_views_.push_back(
                normal_caches_.emplace_back(bvh.geometries[i], instances, i == 0, kernel)
                    .get_view());
        }
        view.normals = normal_views_.data();
    }
    return view;
}

void PreparedScene::Data::compute_all_normals() const {
    if (get_mesh_view(MeshDetail::normals).normals != nullptr) {
        parallel::for_each(normal_caches_.size(),
                           [&](std::size_t i) { normal_caches_[i].compute_all(); });
    }
}

SupportFunction PreparedScene::Data::make_support_function() const {
    const auto compute_support = [this](Vec3 direction) {
        double support = -Bounds::infinity;
        if (bvh.triangle_count != 0) {
            const double tolerance = 1e-3 * length(bvh.bounds.size()) * length(direction);
            support = (bvh.compute_support(direction, tolerance) + tolerance -
                       dot(direction, space.to_working(bounds.centre()))) /
                      space.scale;
        }
        for (const Bounds& marched : marched_bounds) {
            for (int corner = 0; corner < 8; ++corner) {
                support =
                    std::max(support, dot(direction, marched.corner(corner) - bounds.centre()));
            }
        }
        return support;
    };
    return {bounds, up, compute_support};
}

PreparedScene::PreparedScene(const Scene& scene, const PrepareOptions& options)
    : data_(std::make_shared<const Data>(scene, options, false)) {}

// The temporary leaves `scene` without its meshes, whose arrays are no longer valid.
PreparedScene::PreparedScene(Scene&& scene, const PrepareOptions& options)
    : data_(std::make_shared<const Data>(Scene(std::move(scene)), options, true)) {}

std::uint64_t PreparedScene::triangles() const { return data_->bvh.triangle_count; }
Bounds PreparedScene::bounds() const { return data_->bounds; }
std::string PreparedScene::isa() const { return data_->kernel.isa; }

void PreparedScene::warm_up(const RenderOptions& options) const {
    if (options.preset != Preset::plain) {
        data_->compute_all_normals();
    }
}

}  // namespace sunlit
