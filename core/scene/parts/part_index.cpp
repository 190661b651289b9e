#include "core/scene/parts/part_index.hpp"

#include <algorithm>
#include <set>

namespace sunlit {

int PartIndex::add_material(const std::string& name, const Material& material) {
    const std::array values{material.color.r,     material.color.g,  material.color.b,
                            material.roughness,   material.metallic, material.opacity,
                            material.transmission};
    const auto [entry, is_new] = material_ids_.try_emplace({name, values, material.texture.get()},
                                                           static_cast<int>(materials_.size()));
    if (is_new) {
        materials_.emplace_back(entry->second, name, material);
    }
    return entry->second;
}

/// Materials that no triangle uses get no id.
std::vector<int> PartIndex::add_mesh_materials(const Mesh& mesh) {
    const std::size_t material_count = mesh.materials.size();
    std::vector<std::uint8_t> is_used(material_count + 1);
    is_used[0] = mesh.material_indices.empty() ? 1 : 0;
    for (const std::uint32_t index : mesh.material_indices) {
        is_used[std::min<std::size_t>(index, material_count)] = 1;
    }
    std::vector<int> ids(material_count + 1, -1);
    for (std::size_t index = 0; index <= material_count; ++index) {
        if (is_used[index] != 0) {
            ids[index] = index == material_count ? add_material("default", {})
                                                 : add_material(index < mesh.material_names.size()
                                                                    ? mesh.material_names[index]
                                                                    : "",
                                                                mesh.materials[index]);
        }
    }
    return ids;
}

void PartIndex::update(const Scene& scene) {
    spans_.clear();
    objects_.clear();
    std::map<const Mesh*, std::shared_ptr<const std::vector<int>>> mesh_material_ids;
    for (const Object& object : scene.objects) {
        ObjectEntry& entry = objects_.emplace_back(spans_.size());
        for (const PartSpan& span : list_part_spans(object)) {
            const auto id = part_ids_.try_emplace({object.part, span.mesh_part},
                                                  static_cast<int>(part_ids_.size()));
            spans_.emplace_back(static_cast<std::uint32_t>(span.begin), id.first->second);
        }
        entry.end_span = spans_.size();

        const Mesh* const mesh = get_mesh(object);
        if (mesh == nullptr || object.material) {
            entry.material_ids = std::make_shared<const std::vector<int>>(
                1, object.material ? add_material("override", object.material.value())
                                   : add_material("default", {}));
            continue;
        }
        auto& ids = mesh_material_ids[mesh];
        ids = ids != nullptr ? ids
                             : std::make_shared<const std::vector<int>>(add_mesh_materials(*mesh));
        entry.material_ids = ids;
        if (!mesh->material_indices.empty()) {
            entry.mesh = std::get<std::shared_ptr<const Mesh>>(object.geometry);
        }
    }
}

int PartIndex::get_part_id(std::size_t object_index, std::uint32_t triangle) const {
    const ObjectEntry& object = objects_[object_index];
    const auto next = std::ranges::upper_bound(spans_.begin() + object.first_span + 1,
                                               spans_.begin() + object.end_span, triangle, {},
                                               &SpanEntry::first_triangle);
    return std::prev(next)->part_id;
}

int PartIndex::get_material_id(std::size_t object_index, std::uint32_t triangle) const {
    const ObjectEntry& object = objects_[object_index];
    const std::size_t index = object.mesh != nullptr ? object.mesh->material_indices[triangle] : 0;
    return (*object.material_ids)[std::min(index, object.material_ids->size() - 1)];
}

std::vector<PartInfo> PartIndex::list_parts(const Scene& scene) const {
    std::vector<PartSpan> spans;
    for (const Object& object : scene.objects) {
        spans.append_range(list_part_spans(object));
    }
    const std::vector<Summary> summaries =
        summarize_ranges(std::vector<ObjectRange>(spans.begin(), spans.end()), scene.up);
    std::vector<PartInfo> parts(part_ids_.size(), {.id = -1});
    for (std::size_t index = 0; index < spans.size(); ++index) {
        PartInfo& part = parts[spans_[index].part_id];
        part.id = spans_[index].part_id;
        part.name = spans[index].get_name();
        add_summary(part.summary, summaries[index]);
    }
    std::erase_if(parts, [](const PartInfo& part) { return part.id < 0; });
    return parts;
}

std::vector<MaterialInfo> PartIndex::list_materials() const {
    std::set<const std::vector<int>*> visited;
    std::set<int> used_ids;
    for (const ObjectEntry& object : objects_) {
        if (visited.insert(object.material_ids.get()).second) {
            used_ids.insert_range(*object.material_ids);
        }
    }
    std::vector<MaterialInfo> materials = materials_;
    std::erase_if(materials,
                  [&](const MaterialInfo& material) { return !used_ids.contains(material.id); });
    return materials;
}

}  // namespace sunlit
