#include "core/io/mesh/obj/mtl.hpp"

#include <format>
#include <sstream>

#include "core/base/text.hpp"
#include "core/io/file/decompress.hpp"
#include "core/io/mesh/text_scan.hpp"

namespace sunlit {
namespace {

/// The statements of one `newmtl` block.
struct MtlBlock {
    std::string name;
    /// By lower-case keyword. A single number is repeated in all components.
    std::map<std::string, Vec3> values;
    std::map<TextureSlot, TextureReference> textures;
    float bump_multiplier = 1;

    [[nodiscard]] std::optional<Vec3> find_color(const std::string& keyword) const {
        const auto found = values.find(keyword);
        return found == values.end() ? std::nullopt : std::optional(found->second);
    }
    [[nodiscard]] std::optional<double> find_scalar(const std::string& keyword) const {
        return find_color(keyword).transform([](Vec3 v) { return std::max({v.x, v.y, v.z}); });
    }
};

/// The words of a texture statement: options, and then a file name that may contain spaces.
class TextureArguments {
public:
    explicit TextureArguments(std::string_view text) : unread_(text) {}

    /// The last word is always the file name, so it is never returned.
    [[nodiscard]] std::string_view peek() const {
        const std::size_t end = unread_.find_first_of(" \t");
        return unread_.substr(0, end == std::string_view::npos ? 0 : end);
    }
    std::string take() {
        const std::string_view word = peek();
        unread_ = trim_whitespace(unread_.substr(word.size()));
        return to_lower_case(word);
    }
    /// Reads up to three numbers into the components of `values`.
    Vec3 take_numbers(Vec3 values) {
        for (int i = 0; i < 3 && !peek().empty(); ++i) {
            const std::string_view word = peek();
            double value = 0;
            if (read_decimal(word.data(), value, word.contains(',') ? ',' : '.') != word.end()) {
                break;
            }
            values[i] = std::abs(value) < 1e30 ? value : values[i];
            take();
        }
        return values;
    }
    [[nodiscard]] std::string_view get_remainder() const { return unread_; }

private:
    std::string_view unread_;
};

void parse_texture_statement(TextureSlot slot, TextureArguments arguments,
                             const std::filesystem::path& directory, MtlBlock& block) {
    static const std::set<std::string_view> ignored_options{
        "-blendu", "-blendv", "-boost", "-cc", "-colorspace", "-texres", "-type"};
    TextureMap map{.channel = 1};
    Vec3 scale{1, 1, 1};
    Vec3 offset;
    while (true) {
        TextureArguments next = arguments;
        const std::string option = next.take();
        if (option == "-s") {
            scale = next.take_numbers(scale);
        } else if (option == "-o") {
            offset = next.take_numbers(offset);
        } else if (option == "-bm") {
            const auto multiplier = static_cast<float>(next.take_numbers({1, 1, 1}).x);
            const bool is_normal_slot = slot == TextureSlot::normal || slot == TextureSlot::bump;
            block.bump_multiplier = is_normal_slot ? std::abs(multiplier) : block.bump_multiplier;
        } else if (option == "-clamp") {
            map.wrap.fill(next.take() == "on" ? Wrap::clamp : Wrap::repeat);
        } else if (option == "-imfchan") {
            const std::size_t channel = std::string_view("rgbm").find(next.take());
            map.channel = channel < 4 ? channel : map.channel;
        } else if (option == "-t" || option == "-mm") {
            next.take_numbers({});
        } else if (ignored_options.contains(option)) {
            next.take();
        } else {
            break;
        }
        arguments = next;
    }
    // The options apply to coordinates whose origin is the bottom left; the mesh's is the top left.
    map.mapping = {{static_cast<float>(scale.x), 0},
                   {0, static_cast<float>(scale.y)},
                   {static_cast<float>(offset.x), static_cast<float>(1 - scale.y - offset.y)}};
    const std::string_view name = arguments.get_remainder();
    if (!name.empty() && name != ".") {
        block.textures[slot] = {{std::string(name), directory}, map};
    }
}

void parse_mtl_statement(const char* line, const char* end, const std::filesystem::path& directory,
                         std::vector<MtlBlock>& blocks) {
    using enum TextureSlot;
    static const std::map<std::string_view, TextureSlot> texture_slots{
        {"map_kd", color},     {"map_d", opacity},   {"map_pm", metallic},
        {"map_pr", roughness}, {"map_ke", emission}, {"norm", normal},
        {"map_kn", normal},    {"map_bump", bump},   {"bump", bump}};
    static const std::set<std::string_view> numeric_keywords{"kd", "ks", "ke", "ns", "d",
                                                             "tr", "tf", "pr", "pm", "illum"};
    line = skip_extended_blanks(line, end);
    const char* text = line;
    while (!is_space(*text) && skip_extended_blanks(text, end) == text) {
        ++text;
    }
    const std::string keyword = to_lower_case({line, text});
    text = skip_extended_blanks(text, end);
    const std::string_view arguments = trim_whitespace({text, find_line_end(text)});
    if (keyword == "newmtl") {
        blocks.push_back({std::string(arguments)});
    } else if (blocks.empty()) {
        return;
    } else if (const auto slot = texture_slots.find(keyword); slot != texture_slots.end()) {
        parse_texture_statement(slot->second, TextureArguments(arguments), directory,
                                blocks.back());
    } else if (numeric_keywords.contains(keyword) &&
               (is_digit(*text) || *text == '.' || *text == '+')) {
        NumberRow row;
        // A lone "0,5" is one number, which the row scanner would split at the comma.
        const char* const number_end = read_decimal(text, row.values[0], ',');
        if (number_end == nullptr || !is_line_end(*skip_blanks(number_end))) {
            read_row(text, end, row);
        }
        blocks.back().values[keyword] =
            row.count >= 3 ? to_vec3(row.get_float3(0)) : Vec3{1, 1, 1} * row.values[0];
    }
}

float compute_mtl_opacity(const MtlBlock& block) {
    const double opacity = block.find_scalar("d").value_or(1 - block.find_scalar("tr").value_or(0));
    // Maya writes no `d`. It puts the opacity in Tf, with an illumination model that has glass.
    const double model = block.find_scalar("illum").value_or(2);
    const double filter = block.find_scalar("tf").value_or(1);
    const bool has_glass_model = model == 4 || model == 6 || model == 7 || model == 9;
    return clamp_to_unit(
        has_glass_model && filter > 0 && !block.values.contains("d") && opacity == 1 ? filter
                                                                                     : opacity);
}

MaterialDescription convert_mtl_block(const MtlBlock& block) {
    MaterialDescription description{
        .name = block.name, .textures = block.textures, .normal_scale = block.bump_multiplier};
    Material& material = description.material;
    const double max_diffuse = block.find_scalar("kd").value_or(0);
    // Several exporters write black, or nothing, where a texture gives the color.
    if (max_diffuse == 0 && block.textures.contains(TextureSlot::color)) {
        description.textured_color = {1, 1, 1};
    } else if (const std::optional<Vec3> diffuse = block.find_color("kd")) {
        material.color = clamp_to_unit(*diffuse / (max_diffuse < 2 ? 1 : 255));
    }
    const bool has_highlight = block.find_scalar("illum").value_or(2) >= 2;
    material.specular = has_highlight ? clamp_to_unit(block.find_scalar("ks").value_or(0)) : 0;
    if (const std::optional<double> exponent = block.find_scalar("ns")) {
        material.roughness = convert_phong_exponent(*exponent);
    }
    // A map replaces its scalar, which exporters write as a default value.
    const auto get_factor = [&](TextureSlot slot, const char* keyword, float default_value) {
        return block.textures.contains(slot)
                   ? 1
                   : clamp_to_unit(block.find_scalar(keyword).value_or(default_value));
    };
    material.roughness = get_factor(TextureSlot::roughness, "pr", material.roughness);
    material.metallic = get_factor(TextureSlot::metallic, "pm", 0);
    material.emission = clamp_to_radiance(block.find_color("ke").value_or(Vec3{}));
    if (material.emission == Color{} && block.textures.contains(TextureSlot::emission)) {
        material.emission = {1, 1, 1};
    }
    material.opacity = compute_mtl_opacity(block);
    return description;
}

/// A line names one file, which may contain spaces, or several.
std::vector<std::filesystem::path> find_library_files(const std::string& line,
                                                      ExternalResources& resources) {
    if (const std::optional<std::filesystem::path> file = resources.find(line)) {
        return {*file};
    }
    std::vector<std::filesystem::path> files;
    std::istringstream words(line);
    for (std::string word; words >> word && !word.starts_with('#');) {
        if (const std::optional<std::filesystem::path> file = resources.find(word)) {
            files.push_back(*file);
        }
    }
    return files;
}

}  // namespace

const MaterialDescription* MaterialLibrary::find(std::string_view name) const {
    // A name such as "Material #25" is not a comment, so the exact match comes first.
    const std::string_view bare_name = remove_trailing_comment(name);
    for (const std::string_view candidate : {name, bare_name}) {
        if (const auto found = materials.find(candidate); found != materials.end()) {
            return &found->second;
        }
    }
    const auto commented = materials.lower_bound(std::string(bare_name) + " # ");
    return commented != materials.end() &&
                   commented->first.starts_with(std::string(bare_name) + " # ")
               ? &commented->second
               : nullptr;
}

void parse_mtl(const InputFile& source, ExternalResources& resources, MaterialLibrary& library) {
    std::vector<MtlBlock> blocks;
    Buffer<char> scratch;
    bool has_warned = false;
    const std::filesystem::path directory = source.path().parent_path();
    TextChunks(source, 0, source.size()).visit(0, scratch, [&](const TextChunk& chunk) {
        for (const char* line = chunk.begin; line < chunk.end; line = find_line_end(line) + 1) {
            try {
                parse_mtl_statement(line, chunk.end, directory, blocks);
            } catch (const ParseError& error) {
                if (!std::exchange(has_warned, true)) {
                    resources.warn(source.message_at_line(
                        chunk.get_offset(line), error.cause + " (such lines are skipped)"));
                }
            }
        }
    });
    for (const MtlBlock& block : blocks) {
        library.materials.try_emplace(block.name, convert_mtl_block(block));
    }
}

MaterialLibrary read_material_libraries(const InputFile& obj,
                                        const std::vector<std::string>& mtllib_lines,
                                        ExternalResources& resources) {
    MaterialLibrary library;
    std::set<std::string> visited_lines;
    std::set<std::filesystem::path> visited_files;
    for (const std::string& line : mtllib_lines) {
        if (!visited_lines.insert(line).second) {
            continue;
        }
        std::vector<std::filesystem::path> files = find_library_files(line, resources);
        if (files.empty()) {
            // A model and its library are usually renamed together.
            if (const auto file =
                    resources.find(get_decompressed_name(obj.path()).stem().string() + ".mtl")) {
                files = {*file};
            }
            resources.warn(
                std::format("the material library {} is not found; {}", make_printable(line, 200),
                            files.empty() ? "drawn without it" : "using " + files[0].string()));
            library.has_missing_file |= files.empty();
        }
        for (const std::filesystem::path& file : files) {
            try {
                if (visited_files.insert(file).second) {
                    parse_mtl(*decompress(std::make_unique<const InputFile>(file)), resources,
                              library);
                }
            } catch (const Error& error) {
                resources.warn(std::format("materials are missing: {}", error.what()));
            }
        }
    }
    return library;
}

}  // namespace sunlit
