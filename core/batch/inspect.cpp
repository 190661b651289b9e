// Describing model files.
#include <sunlit/inspect.hpp>

#include "core/base/error_context.hpp"
#include "core/batch/json.hpp"
#include "core/batch/plan.hpp"
#include "core/io/scene_file/configured_scene.hpp"
#include "core/scene/options/option_table.hpp"

namespace sunlit {

void inspect_models(const std::vector<std::string>& inputs, const Settings& settings,
                    const std::function<void(const ModelInfo&)>& visit,
                    const std::function<void(const Diagnostic&)>& report) {
    using enum Diagnostic::Severity;
    BatchPlan plan = batch::start_plan(settings);
    batch::add_models(plan, inputs);
    std::ranges::for_each(plan.diagnostics, report);
    for (const PlannedModel& planned : plan.models) {
        const auto report_as = [&](Diagnostic::Severity severity) {
            return [&, severity](const std::string& text) {
                report(batch::make_diagnostic(severity, planned, text));
            };
        };
        ModelInfo model{.input = planned.files.front()};
        try {
            ConfiguredScene loaded =
                load_configured_scene({.files = planned.files,
                                       .layers = batch::read_model_settings(plan, planned),
                                       .load = {.warn = report_as(warning)},
                                       .note = report_as(note),
                                       .needs_part_index = true});
            model.parts = loaded.part_index->list_parts(loaded.scene);
            model.materials = loaded.part_index->list_materials();
            model.up_name = get_up_names().get_name(loaded.scene.up);
            model.scene = std::move(loaded.scene);
        } catch (const std::exception& error) {
            report_as(failure)(get_error_message(error));
            continue;
        }
        for (const PartInfo& part : model.parts) {
            add_summary(model.summary, part.summary);
        }
        visit(model);
    }
}

std::string format_model_json(const ModelInfo& model) {
    using batch::Json;
    using batch::make_json;
    Json parts = Json::array();
    for (const PartInfo& part : model.parts) {
        parts.push_back({{"id", part.id},
                         {"name", part.name},
                         {"triangles", part.summary.triangles},
                         {"bounds", make_json(part.summary.bounds)}});
    }
    Json materials = Json::array();
    for (const auto& [id, name, material] : model.materials) {
        materials.push_back(
            {{"id", id},
             {"name", name},
             {"color", make_json(Vec3{material.color.r, material.color.g, material.color.b})},
             {"metallic", material.metallic},
             {"roughness", material.roughness},
             {"textured", material.texture != nullptr}});
    }
    const Georeference georeference = model.scene.georeference.value_or(Georeference{});
    const std::optional<Location>& location = georeference.location;
    return batch::format_json(
        {{"version", batch::report_version},
         {"input", model.input.string()},
         {"objects", model.scene.objects.size()},
         {"triangles", model.summary.triangles},
         {"points", model.summary.points},
         {"area", model.summary.area},
         {"up", model.up_name},
         {"bounds", make_json(model.summary.bounds)},
         {"crs", georeference.crs.empty() ? Json() : Json(georeference.crs)},
         {"location",
          location ? Json{location->latitude_degrees, location->longitude_degrees} : Json()},
         {"north", georeference.north_degrees},
         {"parts", std::move(parts)},
         {"materials", std::move(materials)}});
}

}  // namespace sunlit
