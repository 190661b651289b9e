// The implementation of PreparedScene.
#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <sunlit/render.hpp>

#include "core/accel/bvh/scene_bvh.hpp"
#include "core/accel/implicit/field_set.hpp"
#include "core/material/material_table.hpp"
#include "core/render/isa_dispatch.hpp"
#include "core/render/vertex_normal_cache.hpp"
#include "core/scene/auto_camera.hpp"
#include "core/scene/subject.hpp"

namespace sunlit {

/// How much of a MeshView is filled in. Each level includes those before it, and is prepared on
/// first use.
enum class MeshDetail : std::uint8_t { geometry, materials, normals };

struct PreparedScene::Data {
    /// See `build_scene_bvh` for `releases_meshes`.
    Data(const Scene& scene, const PrepareOptions& options, bool releases_meshes);

    static const Data& get(const PreparedScene& scene) { return *scene.data_; }

    [[nodiscard]] kernel::MeshView get_mesh_view(MeshDetail detail) const;
    [[nodiscard]] SupportFunction make_support_function() const;
    void compute_all_normals() const;

    SelectedKernel kernel;
    Up up;
    std::vector<MeshInstance> instances;
    std::vector<kernel::GeometryRecord> geometries;
    /// One more than the greatest `Canvas::id`.
    std::uint64_t id_count = 0;
    WorkingSpace space;
    bvh::SceneBvh bvh;
    FieldSet fields;
    /// Whether a marched object or a point cloud has a material that satisfies `is_glossy`.
    bool has_glossy_fields = false;
    /// Set for a landscape, which has no outline to frame.
    std::optional<Camera> landscape_camera;
    /// In the scene's coordinates: of everything, and of each marched object.
    Bounds bounds;
    std::vector<Bounds> marched_bounds;
    Subject subject;

private:
    void number_geometries(const Scene& scene);

    mutable std::mutex mutex_;
    mutable std::optional<MaterialTable> material_table_;
    mutable kernel::MaterialView material_view_;
    /// One for each of `bvh.geometries`.
    mutable std::deque<VertexNormalCache> normal_caches_;
    mutable std::vector<kernel::NormalsView> normal_views_;
};

}  // namespace sunlit
