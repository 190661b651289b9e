#include "core/io/scene_file/table.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <format>
#include <sstream>
#include <sunlit/error.hpp>

#include "core/io/file/decompress.hpp"

namespace sunlit {

struct Table::State {
    std::shared_ptr<const toml::table> document;
    const toml::table& table;
    std::vector<std::string> valid_keys;
};

namespace {

constexpr std::string_view color_syntax = R"("#rrggbb" or [r, g, b])";

std::string format_location(const toml::source_region& region) {
    return std::format("{}:{}", region.path ? *region.path : "", region.begin.line);
}

[[noreturn]] void reject_type(const toml::node& node, std::string_view expected) {
    std::ostringstream actual;
    actual << node.type();
    if (const toml::array* const array = node.as_array()) {
        actual << " of " << array->size();
    }
    throw Error(std::format("expected {}, found {}", expected, actual.str()));
}

double to_number(const toml::node& node, Range range = {}) {
    if (!node.is_number()) {
        reject_type(node, "a number");
    }
    return range.check(node.is_integer() ? static_cast<double>(node.as_integer()->get())
                                         : node.as_floating_point()->get());
}

std::string to_text(const toml::node& node) {
    if (!node.is_string()) {
        reject_type(node, "text in quotes");
    }
    return node.as_string()->get();
}

const toml::array& to_array(const toml::node& node, std::size_t size, std::string_view expected) {
    if (!node.is_array() || node.as_array()->size() != size) {
        reject_type(node, expected);
    }
    return *node.as_array();
}

Vec3 to_vector(const toml::node& node, std::string_view expected = "[x, y, z]") {
    const toml::array& array = to_array(node, 3, expected);
    return {to_number(array[0]), to_number(array[1]), to_number(array[2])};
}

std::string to_setting_value(const toml::node& node, OptionType type) {
    const auto format_vector = [](Vec3 v) { return std::format("{},{},{}", v.x, v.y, v.z); };
    switch (type) {
        case OptionType::flag:
            if (!node.is_boolean()) {
                reject_type(node, "true or false");
            }
            return node.as_boolean()->get() ? "true" : "false";
        case OptionType::number:
            return std::format("{}", to_number(node));
        case OptionType::vector:
            if (const toml::array* const pair = node.as_array();
                pair != nullptr && pair->size() == 2) {
                return std::format("{},{}", to_number((*pair)[0]), to_number((*pair)[1]));
            }
            return format_vector(to_vector(node));
        case OptionType::color:
            return node.is_string() ? to_text(node) : format_vector(to_vector(node, color_syntax));
        case OptionType::resolution:
            if (!node.is_string()) {
                const toml::array& sides = to_array(node, 2, R"("1920x1080" or [1920, 1080])");
                return std::format("{}x{}", to_number(sides[0]), to_number(sides[1]));
            }
            return to_text(node);
        case OptionType::path: {
            const std::filesystem::path file = to_text(node);
            const std::filesystem::path document = *node.source().path;
            return file.has_extension() ? document.parent_path() / file : file;
        }
        default:
            return node.is_number() ? std::format("{}", to_number(node)) : to_text(node);
    }
}

/// toml++ limits the nesting of brackets, but recurses once for each dot in a key.
void reject_deep_keys(std::string_view text, const std::filesystem::path& file) {
    constexpr int max_key_parts = 1000;
    int line = 1;
    int dot_count = 0;
    for (const char letter : text) {
        line += letter == '\n' ? 1 : 0;
        dot_count = letter == '\n' || letter == ',' ? 0 : dot_count + (letter == '.' ? 1 : 0);
        if (dot_count >= max_key_parts) {
            throw Error(std::format("{}:{}: a key may have at most {} parts", file.string(), line,
                                    max_key_parts));
        }
    }
}

/// Names the construct of TOML 1.1 that a parser of TOML 1.0 reports like this, if there is one.
std::string explain_toml_version(std::string_view description) {
    const char* construct = nullptr;
    if (description.contains("inline table")) {
        construct = "a line break or a trailing comma inside { }";
    } else if (description.contains("escape sequence")) {
        construct = R"(the escapes \e and \x; put a Windows path in 'single quotes')";
    } else if (description.contains("parsing time")) {
        construct = "a time without seconds";
    }
    return construct == nullptr
               ? ""
               : std::format(". sunlit reads TOML 1.0, not TOML 1.1, which adds {}", construct);
}

}  // namespace

Table Table::parse(const std::filesystem::path& file) {
    const auto source = decompress(std::make_unique<const InputFile>(file));
    const std::string text = source->excerpt(0, source->size());
    reject_deep_keys(text, file);
    try {
        const auto document = std::make_shared<const toml::table>(toml::parse(text, file.string()));
        return Table(std::make_shared<State>(State{document, *document}));
    } catch (const toml::parse_error& error) {
        throw Error(std::format("{}:{}: not valid TOML: {}{}", file.string(),
                                error.source().begin.line, error.description(),
                                explain_toml_version(error.description())));
    }
}

template <class Convert>
auto Table::read(const std::string& key, const Convert& convert) {
    state_->valid_keys.push_back(key);
    const toml::node* const node = state_->table.get(key);
    std::optional<decltype(convert(*node))> value;
    if (node != nullptr) {
        with_error_context(key, [&] { value = convert(*node); });
    }
    return value;
}

std::optional<double> Table::get_number(const std::string& key, Range range) {
    return read(key, [&](const toml::node& node) { return to_number(node, range); });
}

std::optional<int> Table::get_integer(const std::string& key, Range range) {
    return read(key, [&](const toml::node& node) { return range.check_integer(to_number(node)); });
}

std::optional<std::string> Table::get_text(const std::string& key) { return read(key, to_text); }

std::optional<Vec3> Table::get_vector(const std::string& key) {
    return read(key, [](const toml::node& node) { return to_vector(node); });
}

std::optional<Vec3> Table::get_extent(const std::string& key) {
    return read(key, [](const toml::node& node) {
        return node.is_number() ? Vec3{1, 1, 1} * to_number(node)
                                : to_vector(node, "a number or [x, y, z]");
    });
}

std::optional<Vec3> Table::get_direction(const std::string& key) {
    return read(key, [](const toml::node& node) { return check_direction(to_vector(node)); });
}

std::optional<Color> Table::get_color(const std::string& key, Preset preset) {
    return read(key, [&](const toml::node& node) {
        return parse_color(to_setting_value(node, OptionType::color), preset);
    });
}

std::optional<Table> Table::get_table(const std::string& key) {
    return read(key, [&](const toml::node& node) {
        if (!node.is_table()) {
            reject_type(node, "a table");
        }
        return Table(std::make_shared<State>(State{state_->document, *node.as_table()}));
    });
}

std::vector<Table> Table::get_tables(const std::string& key) {
    const auto convert = [&](const toml::node& node) {
        if (!node.is_array_of_tables()) {
            reject_type(node, "tables headed by double brackets");
        }
        std::vector<Table> tables;
        for (const toml::node& entry : *node.as_array()) {
            tables.push_back(
                Table(std::make_shared<State>(State{state_->document, *entry.as_table()})));
        }
        return tables;
    };
    return read(key, convert).value_or(std::vector<Table>());
}

Settings Table::get_settings(const std::string& key, const OptionDescription& option) {
    const auto convert = [&](const toml::node& node) {
        Settings settings;
        const auto append = [&](const toml::node& value) {
            settings.emplace_back(option.name, to_setting_value(value, option.type),
                                  format_context(key));
        };
        if (option.is_repeatable && node.is_array()) {
            std::for_each(node.as_array()->begin(), node.as_array()->end(), append);
        } else {
            append(node);
        }
        return settings;
    };
    return read(key, convert).value_or(Settings());
}

std::string Table::format_context(const std::string& key) const {
    const toml::node* const node = state_->table.get(key);
    return node != nullptr ? std::format("{}: {}", format_location(node->source()), key)
                           : format_location(state_->table.source());
}

void Table::with_error_context(const std::string& key, const std::function<void()>& step) const {
    try {
        step();
    } catch (const Error& error) {
        fail(key, error.what());
    }
}

void Table::fail(const std::string& key, const std::string& cause) const {
    throw Error(std::format("{}: {}", format_context(key), cause));
}

void Table::reject_unknown_keys() const {
    const std::vector<std::string>& valid = state_->valid_keys;
    const toml::key* first = nullptr;
    for (const auto& entry : state_->table) {
        const bool is_known = std::ranges::contains(valid, entry.first.str());
        if (!is_known && (first == nullptr || entry.first.source().begin < first->source().begin)) {
            first = &entry.first;
        }
    }
    if (first != nullptr) {
        throw Error(std::format("{}: unknown key '{}'; the nearest valid key is '{}'",
                                format_location(first->source()), first->str(),
                                find_nearest_word(first->str(), valid)));
    }
}

}  // namespace sunlit
