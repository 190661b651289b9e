// The `info` command.
#include <CLI/CLI.hpp>
#include <format>
#include <ranges>
#include <sunlit/inspect.hpp>

#include "apps/cli/commands.hpp"
#include "apps/common/console.hpp"
#include "apps/common/exit_code.hpp"
#include "core/base/text.hpp"
#include "core/io/file/atomic_file.hpp"

namespace sunlit::app {
namespace {

constexpr std::size_t max_listed_count = 40;

std::string format_vector(Vec3 v) { return std::format("{:.8g}, {:.8g}, {:.8g}", v.x, v.y, v.z); }

template <class Item, class FormatDetail>
std::string format_list(std::string_view heading, const std::vector<Item>& items,
                        const FormatDetail& format_detail) {
    std::string text = std::format("{:<11}{}\n", heading, format_count(items.size()));
    for (const Item& item : items | std::views::take(max_listed_count)) {
        text += std::format("{:>9}  {}{}\n", item.id, make_printable(item.name, 80),
                            format_detail(item));
    }
    return text +
           (items.size() > max_listed_count ? "           and more, which --json lists\n" : "");
}

std::string format_model_text(const ModelInfo& model) {
    const Summary& summary = model.summary;
    std::string text = std::format(
        "objects    {}\ntriangles  {}\npoints     {}\narea       {:.8g}\nup         {}\n",
        format_count(model.scene.objects.size()), format_count(summary.triangles),
        format_count(summary.points), summary.area, model.up_name);
    if (!summary.bounds.empty()) {
        text += std::format(
            "min        {}\nmax        {}\nsize       {}\n", format_vector(summary.bounds.lower),
            format_vector(summary.bounds.upper), format_vector(summary.bounds.size()));
    }
    for (const Object& object : model.scene.objects) {
        if (const auto* const map = std::get_if<HeightMap>(std::get_if<Field>(&object.geometry))) {
            text += std::format("heights    {}x{} samples, cells {:.8g} by {:.8g}, scale {:.8g}\n",
                                map->grid->columns, map->grid->rows, map->cell_width,
                                map->cell_depth, map->height_scale);
        }
    }
    const auto format_triangles = [](const PartInfo& part) {
        return part.summary.triangles == 0
                   ? ""
                   : std::format(" ({})", format_quantity(part.summary.triangles, "triangle"));
    };
    return text + format_list("parts", model.parts, format_triangles) +
           format_list("materials", model.materials, [](const MaterialInfo& entry) {
               return entry.material.texture != nullptr ? " (textured)" : "";
           });
}

int run_info_command(const Arguments& arguments, bool as_json) {
    std::error_code ignored;
    const bool is_list = (arguments.inputs.size() > 1 ||
                          std::filesystem::is_directory(arguments.inputs[0], ignored)) &&
                         !std::ranges::contains(arguments.settings, "merge", &Setting::name);
    std::vector<std::string> reports;
    int exit_code = exit_done;
    inspect_models(
        arguments.inputs, arguments.settings,
        [&](const ModelInfo& model) {
            const std::string heading =
                is_list ? std::format("input      {}\n", make_printable(model.input.string(), 4096))
                        : "";
            reports.push_back(as_json ? format_model_json(model)
                                      : heading + format_model_text(model));
        },
        [&](const Diagnostic& diagnostic) {
            print_diagnostic(diagnostic);
            exit_code =
                diagnostic.severity == Diagnostic::Severity::failure ? exit_bad_input : exit_code;
        });
    write_file("-",
               as_json && is_list ? "[\n" + join(reports, ",\n") + "]\n" : join(reports, "\n"));
    return exit_code;
}

}  // namespace

void add_info_command(CLI::App& app, int& exit_code) {
    CLI::App* const command = app.add_subcommand("info", "List what is in each input");
    const CLI::Option* const json = command->add_flag("--json")->description("Print JSON");
    const auto arguments = bind_arguments(*command, [](const OptionDescription& option) {
        return option.scope == OptionScope::model || option.name == "merge" ||
               option.name == "config";
    });
    command->footer("Example:\n  sunlit info model.obj --json");
    command->callback(
        [=, &exit_code] { exit_code = run_info_command(*arguments, json->count() > 0); });
}

}  // namespace sunlit::app
