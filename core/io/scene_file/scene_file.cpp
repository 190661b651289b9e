#include "core/io/scene_file/scene_file.hpp"

#include <format>
#include <map>
#include <set>

#include "core/base/text.hpp"
#include "core/io/scene_file/configured_scene.hpp"
#include "core/io/scene_file/object_tables.hpp"

namespace sunlit {
namespace {

constexpr int scene_file_version = 1;

/// Returns whether the file states its version. A later version may have other keys, so this comes
/// first.
bool check_version(Table& root) {
    const std::optional<double> version = root.get_number("version");
    if (version && *version != scene_file_version) {
        root.fail("version", std::format("this sunlit reads version {}, not {}", scene_file_version,
                                         *version));
    }
    return version.has_value();
}

Settings read_settings(Table& root) {
    Settings settings;
    std::map<std::string, std::optional<Table>> tables;
    for (const OptionDescription& option : list_options()) {
        const std::size_t dot = option.key.find('.');
        if (dot != std::string::npos) {
            const std::string table_name = option.key.substr(0, dot);
            if (!tables.contains(table_name)) {
                tables[table_name] = root.get_table(table_name);
            }
            if (std::optional<Table>& table = tables[table_name]) {
                settings.append_range(table->get_settings(option.key.substr(dot + 1), option));
            }
        } else if (!option.key.empty()) {
            settings.append_range(root.get_settings(option.key, option));
        }
    }
    root.reject_unknown_keys();
    for (const auto& [name, table] : tables) {
        if (table) {
            table->reject_unknown_keys();
        }
    }
    return settings;
}

}  // namespace

SceneFile parse_scene_file(const std::filesystem::path& file) {
    Table root = Table::parse(file);
    const bool has_version = check_version(root);
    SceneFile result{.objects = root.get_tables("object")};
    result.settings = read_settings(root);
    if (!has_version) {
        root.fail("version",
                  std::format("a scene file starts with version = {}", scene_file_version));
    }
    if (result.objects.empty()) {
        root.fail("object", R"(nothing to draw; add [[object]] and file = "model.obj")");
    }
    return result;
}

Settings read_settings_file(const std::filesystem::path& file) {
    Table root = Table::parse(file);
    check_version(root);
    if (!root.get_tables("object").empty()) {
        root.fail("object", "a file of options has no objects; give a scene file as an input");
    }
    return read_settings(root);
}

Scene load_scene_file(const std::filesystem::path& file, const LoadOptions& options) {
    return load_configured_scene({{file}, {}, options}).scene;
}

std::vector<std::filesystem::path> list_scene_file_dependencies(const std::filesystem::path& file) {
    Table root = Table::parse(file);
    check_version(root);
    std::set<std::filesystem::path> files;
    for (Table& object : root.get_tables("object")) {
        if (const std::optional<std::string> name = object.get_text("file")) {
            const std::filesystem::path model = resolve_model_path(file.parent_path(), *name);
            if (files.insert(model).second && get_extension(model) != ".toml") {
                files.insert_range(list_dependencies(model));
            }
        }
    }
    files.insert_range(resolve_settings({read_settings(root)}).resource_files);
    return {files.begin(), files.end()};
}

}  // namespace sunlit
