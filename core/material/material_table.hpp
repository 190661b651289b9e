// Flattens the materials of a scene's meshes into the records that kernels read.
#pragma once

#include <map>
#include <span>
#include <sunlit/scene.hpp>
#include <vector>

#include "core/abi/material_view.hpp"
#include "core/material/mipmap.hpp"
#include "core/scene/instance.hpp"

namespace sunlit {

/// Whether its reflections are sharp enough to need more than the environment's irradiance.
bool is_glossy(const Material& material);

class MaterialTable {
public:
    /// `instances` must outlive it.
    explicit MaterialTable(const std::vector<MeshInstance>& instances);
    MaterialTable(const MaterialTable&) = delete;
    MaterialTable& operator=(const MaterialTable&) = delete;

    [[nodiscard]] kernel::MaterialView get_view() const { return view_; }

private:
    using Records = std::vector<kernel::MaterialRecord>;

    Records make_mesh_records(const Mesh& mesh);
    /// `min_vertex_alpha` is the lowest alpha of the vertex colors that multiply `material`.
    kernel::MaterialRecord make_record(const Material& material, float min_vertex_alpha);
    const kernel::MapRecords& get_map_records(const MaterialMaps& maps);
    const Mipmap& get_mipmap(const Texture& texture, kernel::TextureEncoding encoding);
    kernel::TextureRecord make_texture_record(const TextureMap& map,
                                              kernel::TextureEncoding encoding);

    std::map<std::pair<const Texture*, kernel::TextureEncoding>, Mipmap> mipmaps_;
    std::map<const MaterialMaps*, kernel::MapRecords> map_records_;
    std::map<const Mesh*, Records> mesh_records_;
    /// Of the materials that replace a mesh's own.
    Records override_records_;
    std::vector<kernel::InstanceRecord> instance_records_;
    kernel::MaterialView view_;
};

}  // namespace sunlit
