#include "core/scene/parts/part_edits.hpp"

#include <format>
#include <numbers>
#include <set>

#include "core/base/parse_value.hpp"
#include "core/base/text.hpp"
#include "core/scene/parts/part_index.hpp"
#include "core/scene/parts/submesh.hpp"

namespace sunlit {
namespace {

/// Hues step by the golden angle, so that parts with close ids differ most.
Material make_part_material(int part_id) {
    const double hue = 2 * std::numbers::pi * (0.58 + part_id / std::numbers::phi);
    const double lightness = 0.66 - 0.07 * (part_id % 3);
    const auto compute_channel = [&](int channel) {
        return srgb_to_linear(
            static_cast<float>(lightness + 0.27 * std::cos(hue - radians(120 * channel))));
    };
    return {.color = {compute_channel(0), compute_channel(1), compute_channel(2)}};
}

class PartEditor {
public:
    PartEditor(const PartEdits& edits, const PartIndex& index) : edits_(edits), index_(index) {}

    /// Appends what becomes of the object to `results`.
    void edit_object(const Object& object, std::size_t object_index, std::vector<Object>& results) {
        std::vector<std::pair<ObjectRange, Action>> ranges;
        for (const PartSpan& span : list_part_spans(object)) {
            const Action action = choose_action(span, object_index);
            if (!ranges.empty() && ranges.back().second == action) {
                ranges.back().first.end = span.end;
            } else {
                ranges.emplace_back(span, action);
            }
        }
        for (const auto& [range, action] : ranges) {
            if (action.is_removed) {
                continue;
            }
            Object& result = results.emplace_back(object);
            if (ranges.size() > 1) {
                result.geometry = get_submesh(range);
            }
            if (action.material != nullptr) {
                result.material = *action.material;
            } else if (edits_.colors_by_part) {
                result.material = make_part_material(action.colored_part_id);
            }
        }
    }

    [[nodiscard]] bool has_matched(const std::string& glob) const {
        return matched_globs_.contains(glob);
    }

private:
    struct Action {
        bool is_removed = false;
        const Material* material = nullptr;
        int colored_part_id = 0;

        bool operator==(const Action&) const = default;
    };

    bool match_glob(const PartSpan& span, const std::string& glob) {
        const bool is_match = span.matches(glob);
        if (is_match) {
            matched_globs_.insert(glob);
        }
        return is_match;
    }

    Action choose_action(const PartSpan& span, std::size_t object_index) {
        Action action{.is_removed = !edits_.include_globs.empty()};
        for (const std::string& glob : edits_.include_globs) {
            action.is_removed &= !match_glob(span, glob);
        }
        for (const std::string& glob : edits_.exclude_globs) {
            action.is_removed |= match_glob(span, glob);
        }
        for (const MaterialOverride& entry : edits_.materials) {
            action.material = match_glob(span, entry.glob) ? &entry.material : action.material;
        }
        if (edits_.colors_by_part) {
            action.colored_part_id = index_.get_part_id(object_index, span.begin);
        }
        return action;
    }

    /// Instances of a mesh stay instances.
    std::shared_ptr<const Mesh> get_submesh(const ObjectRange& range) {
        const Mesh& mesh = *get_mesh(*range.object);
        std::shared_ptr<const Mesh>& submesh = submeshes_[{&mesh, range.begin, range.end}];
        if (submesh == nullptr) {
            submesh = std::make_shared<const Mesh>(extract_submesh(mesh, range.begin, range.end));
        }
        return submesh;
    }

    const PartEdits& edits_;
    const PartIndex& index_;
    std::set<std::string_view> matched_globs_;
    std::map<std::tuple<const Mesh*, std::size_t, std::size_t>, std::shared_ptr<const Mesh>>
        submeshes_;
};

std::string describe_unmatched_glob(const Scene& scene, std::string_view option,
                                    const std::string& glob) {
    std::vector<std::string> names{""};
    for (const Object& object : scene.objects) {
        for (const PartSpan& span : list_part_spans(object)) {
            names.push_back(span.get_name());
        }
    }
    names.erase(names.begin(), names.begin() + (names.size() > 1 ? 1 : 0));
    return std::format(
        "--{}: no part matches '{}'; the nearest name is '{}', and sunlit info lists them all",
        option, glob, make_printable(find_nearest_word(glob, names)));
}

}  // namespace

void apply_part_edits(Scene& scene, const PartEdits& edits, const PartIndex& index,
                      const WarningHandler& warn) {
    PartEditor editor(edits, index);
    std::vector<Object> objects;
    for (std::size_t object_index = 0; object_index < scene.objects.size(); ++object_index) {
        editor.edit_object(scene.objects[object_index], object_index, objects);
    }

    std::vector<std::string> messages;
    const auto check_glob = [&](std::string_view option, const std::string& glob) {
        if (!editor.has_matched(glob)) {
            messages.push_back(describe_unmatched_glob(scene, option, glob));
        }
    };
    for (const std::string& glob : edits.include_globs) {
        check_glob("include", glob);
    }
    if (objects.empty()) {
        throw Error(messages.empty() ? "--exclude leaves no part to draw" : messages.front());
    }
    for (const std::string& glob : edits.exclude_globs) {
        check_glob("exclude", glob);
    }
    for (const MaterialOverride& entry : edits.materials) {
        check_glob("material", entry.glob);
    }
    if (warn) {
        std::ranges::for_each(messages, warn);
    }
    scene.objects = std::move(objects);
}

}  // namespace sunlit
