// Applying layers of settings to a Configuration.
#include <algorithm>
#include <format>

#include "core/base/error_context.hpp"
#include "core/scene/options/option_table.hpp"

namespace sunlit {
namespace {

bool has_setting(const Settings& layer, std::string_view name) {
    return std::ranges::contains(layer, name, &Setting::name);
}

/// A camera is fixed by two of position, target and angles. This drops what earlier layers say of
/// the third, which would otherwise overrule `layer`.
void drop_overridden_camera(Camera& camera, const Settings& layer) {
    const bool has_position = has_setting(layer, "camera-position");
    const bool has_target = has_setting(layer, "camera-target");
    const bool has_angles = has_setting(layer, "camera-yaw") || has_setting(layer, "camera-pitch");
    if (has_angles && has_position) {
        camera.target.reset();
    } else if (has_angles && (camera.target || !(camera.yaw_degrees || camera.pitch_degrees))) {
        camera.position.reset();
    } else if (has_position ? has_target || !camera.position : has_target && camera.position) {
        camera.yaw_degrees = camera.pitch_degrees = std::nullopt;
    }
}

void apply_setting(Configuration& configuration, const Setting& setting, const Settings& layer) {
    with_error_context(setting.origin.empty() ? "--" + setting.name : setting.origin, [&] {
        const Option* const option = find_option(setting.name);
        if (option == nullptr) {
            std::vector<std::string> names;
            for (const Option& candidate : get_option_table()) {
                names.push_back(candidate.name);
            }
            throw Error("unknown option; the nearest is " + find_nearest_word(setting.name, names));
        }
        const auto spell = [&](const std::string& name) {
            return setting.origin.empty() ? "--" + name : find_option(name)->key;
        };
        for (const std::string& name : option->excludes) {
            if (has_setting(layer, name)) {
                throw Error(std::format("it excludes {}; give only one of them", spell(name)));
            }
        }
        for (const std::string& name : option->needs) {
            if (!has_setting(layer, name)) {
                throw Error(std::format("it requires {}", spell(name)));
            }
        }
        option->apply(configuration, setting.value);
        if (option->type == OptionType::path && option->scope != OptionScope::batch) {
            configuration.resource_files.emplace_back(setting.value);
        }
    });
}

}  // namespace

Configuration resolve_settings(const std::vector<Settings>& layers, Configuration base) {
    // The final preset and time zone decide how every layer's colors and times are decoded, so
    // they are applied first.
    for (const bool is_first_pass : {true, false}) {
        for (const Settings& layer : layers) {
            if (!is_first_pass) {
                drop_overridden_camera(base.image.camera, layer);
                if (has_setting(layer, "sun-at")) {
                    base.sun_clock.time_texts.clear();
                }
            }
            for (const Setting& setting : layer) {
                if ((setting.name == "preset" || setting.name == "time-zone") == is_first_pass) {
                    apply_setting(base, setting, layer);
                }
            }
        }
    }
    return base;
}

}  // namespace sunlit
