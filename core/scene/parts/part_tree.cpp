#include "core/scene/parts/part_tree.hpp"

#include <fnmatch.h>

#include <ranges>
#include <unordered_map>

namespace sunlit {
namespace {

template <class Predicate>
const Part* find_ancestor(const PartSpan& span, const Predicate& predicate) {
    for (const Part* part : {span.mesh_part, span.object->part.get()}) {
        for (; part != nullptr; part = part->parent.get()) {
            if (predicate(part->name)) {
                return part;
            }
        }
    }
    return nullptr;
}

}  // namespace

std::string PartSpan::get_name() const {
    const Part* const named =
        find_ancestor(*this, [](const std::string& name) { return !name.empty(); });
    return named != nullptr ? named->name : "";
}

bool PartSpan::matches(const std::string& glob) const {
    return find_ancestor(*this, [&](const std::string& name) {
               return name == glob || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
           }) != nullptr;
}

std::vector<PartSpan> list_part_spans(const Object& object) {
    const Mesh* const mesh = get_mesh(object);
    const std::size_t primitive_count = mesh != nullptr ? count_primitives(*mesh) : 0;
    if (mesh == nullptr || mesh->parts.empty() || mesh->triangles.empty()) {
        return {{{&object, 0, primitive_count}}};
    }
    std::vector<PartSpan> spans;
    for (std::size_t index = 0; index < mesh->parts.size(); ++index) {
        const PartRange& range = mesh->parts[index];
        const std::size_t end = index + 1 < mesh->parts.size()
                                    ? mesh->parts[index + 1].first_triangle
                                    : primitive_count;
        if (range.first_triangle < end) {
            spans.push_back({{&object, range.first_triangle, end}, range.part.get()});
        }
    }
    return spans;
}

void add_root_part(std::span<Object> objects, std::string name) {
    std::unordered_map<std::shared_ptr<const Part>, std::shared_ptr<const Part>> copies{
        {nullptr, std::make_shared<const Part>(std::move(name))}};
    for (Object& object : objects) {
        std::vector<std::shared_ptr<const Part>> uncopied;
        for (auto part = object.part; !copies.contains(part); part = part->parent) {
            uncopied.push_back(part);
        }
        for (const auto& part : std::views::reverse(uncopied)) {
            copies[part] = std::make_shared<const Part>(part->name, copies.at(part->parent));
        }
        object.part = copies.at(object.part);
    }
}

}  // namespace sunlit
