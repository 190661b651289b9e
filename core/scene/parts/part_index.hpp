// The ids of a scene's parts and materials.
#pragma once

#include <map>
#include <sunlit/inspect.hpp>
#include <tuple>

#include "core/scene/parts/part_tree.hpp"

namespace sunlit {

/// Ids count up from 0 in order of first appearance. Every object must have a part.
class PartIndex {
public:
    /// Indexes `scene` in place of the previous one, whose parts and materials keep their ids.
    void update(const Scene& scene);

    /// `triangle` is within the object's mesh; it is ignored for other objects.
    [[nodiscard]] int get_part_id(std::size_t object_index, std::uint32_t triangle) const;
    [[nodiscard]] int get_material_id(std::size_t object_index, std::uint32_t triangle) const;

    /// `scene` is the one last indexed.
    [[nodiscard]] std::vector<PartInfo> list_parts(const Scene& scene) const;
    [[nodiscard]] std::vector<MaterialInfo> list_materials() const;

private:
    struct SpanEntry {
        std::uint32_t first_triangle;
        int part_id;
    };

    struct ObjectEntry {
        /// Its entries in `spans_`.
        std::size_t first_span = 0;
        std::size_t end_span = 0;
        /// Null if the object has one material.
        std::shared_ptr<const Mesh> mesh;
        /// For each of that mesh's materials, and last for the triangles that have none.
        std::shared_ptr<const std::vector<int>> material_ids;
    };

    int add_material(const std::string& name, const Material& material);
    std::vector<int> add_mesh_materials(const Mesh& mesh);

    /// The keys own their parts, so that no later part reuses an address.
    std::map<std::pair<std::shared_ptr<const Part>, const Part*>, int> part_ids_;
    std::map<std::tuple<std::string, std::array<float, 7>, const Texture*>, int> material_ids_;
    std::vector<MaterialInfo> materials_;
    std::vector<SpanEntry> spans_;
    std::vector<ObjectEntry> objects_;
};

}  // namespace sunlit
