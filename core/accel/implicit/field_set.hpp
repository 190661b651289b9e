// The marched objects of a scene (its fields and point clouds), prepared for the kernels.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <sunlit/scene.hpp>

#include "core/abi/bvh_build.hpp"
#include "core/abi/frame_parameters.hpp"
#include "core/abi/material_view.hpp"
#include "core/abi/working_space.hpp"

namespace sunlit {

struct FieldSetOptions {
    /// The id of the first object; the others follow in scene order.
    std::int32_t first_id = 0;
    bvh::BuildKernel kernel;
    /// Whether to free the arrays of the point clouds that only the scene holds.
    bool releases_meshes = false;
    /// Prefilters the texture of a Drape.
    std::function<std::shared_ptr<const kernel::TextureRecord>(const Texture&)> prepare_drape;
};

class FieldSet {
public:
    FieldSet() = default;
    /// Takes the objects that are fields, or meshes without triangles.
    FieldSet(const Scene& scene, const WorkingSpace& space, const FieldSetOptions& options);

    /// Null if there is nothing to march.
    [[nodiscard]] const kernel::Fields* view() const;
    /// Whether one of the objects is a landscape, which needs no floor.
    [[nodiscard]] bool has_ground_geometry() const;

private:
    struct Storage;
    std::shared_ptr<const Storage> storage_;
};

}  // namespace sunlit
