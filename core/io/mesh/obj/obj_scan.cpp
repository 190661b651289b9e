#include "core/io/mesh/obj/obj_scan.hpp"

#include <charconv>
#include <format>

#include "core/base/text.hpp"
#include "core/io/mesh/external_resources.hpp"
#include "core/io/mesh/text_scan.hpp"

namespace sunlit {
namespace {

/// In the order of ObjStatement::Kind.
constexpr std::array<std::string_view, 4> state_statements{"usemtl", "o", "g", "s"};
constexpr std::array<std::string_view, 11> ignored_statements{
    "vp",    "vc",       "mg",       "usemap",     "maplib",   "lod",
    "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj"};
constexpr std::array<std::string_view, 6> free_form_statements{"cstype", "deg",   "surf",
                                                               "curv",   "curv2", "bmat"};

bool is_one_of(std::string_view word, std::span<const std::string_view> keywords) {
    return std::any_of(keywords.begin(), keywords.end(),
                       [&](std::string_view keyword) { return is_keyword(word, keyword); });
}

/// Reads a positive index and counts it from 0. Anything else gives `max_primitives` or more.
std::uint64_t read_plain_index(const char*& text) { return read_unsigned(text) - 1; }

class ObjScanner {
public:
    ObjScanner(const TextChunk& chunk, MeshChunk& mesh_chunk, ObjChunkMetadata& metadata,
               const ObjIndexRange* range)
        : chunk_(chunk), mesh_chunk_(mesh_chunk), metadata_(metadata), range_(range) {}

    void run() {
        const char* const end = chunk_.end;
        for (const char* line = chunk_.begin; line < end; ++line) {
            if (line[0] == 'f' && line[1] == ' ') {
                line = scan_face(line + 1);
            } else if (line[0] == 'v' && line[1] == ' ') {
                line = scan_position(line + 2);
            } else if (line[0] == 'v' && line[1] == 'n' && line[2] == ' ') {
                line = scan_normal(line + 3);
            } else if (line[0] == 'v' && line[1] == 't' && line[2] == ' ') {
                line = scan_uv(line + 3);
            } else if (!is_line_end(*line)) {
                line = scan_general_statement(line);
            }
        }
    }

private:
    struct FaceVertex {
        std::uint32_t position = no_index;
        std::uint32_t uv = no_index;
        std::uint32_t normal = no_index;
    };

    // Each of these takes the text after the keyword and returns the end of the line.

    const char* scan_numbers(const char* text, std::size_t min_count, NumberRow& row) const {
        const char* const end = read_row(text, chunk_.end, row);
        check_row(text, row, min_count);
        return end;
    }

    const char* scan_position(const char* text) {
        NumberRow row;
        text = scan_numbers(text, 3, row);
        mesh_chunk_.positions.emplace_back() = {row.values[0], row.values[1], row.values[2]};
        if (row.count >= 6) {
            mesh_chunk_.add_color(row.get_float3(3));
        }
        return text;
    }

    const char* scan_normal(const char* text) {
        NumberRow row;
        text = scan_numbers(text, 3, row);
        mesh_chunk_.normals.emplace_back() = row.get_float3(0);
        return text;
    }

    const char* scan_uv(const char* text) {
        NumberRow row;
        row.values[1] = 0;
        text = scan_numbers(text, 1, row);
        mesh_chunk_.uvs.emplace_back() = {static_cast<float>(row.values[0]),
                                          static_cast<float>(1 - row.values[1])};
        return text;
    }

    const char* scan_face(const char* text) {
        const char* const end =
            range_ == nullptr && plain_faces_ ? scan_plain_triangle(text) : nullptr;
        return end != nullptr ? end : scan_general_face(text);
    }

    /// "f 1 2 3", which is most of the lines in most large files. Null for anything else.
    const char* scan_plain_triangle(const char* text) {
        std::array<std::uint64_t, 3> vertices{};
        for (std::uint64_t& vertex : vertices) {
            if (*text++ != ' ') {
                return nullptr;
            }
            vertex = read_plain_index(text);
            if (vertex >= max_primitives) {
                return nullptr;
            }
        }
        if (!is_line_end(*text)) {
            return nullptr;
        }
        Triangle& triangle = mesh_chunk_.triangles.emplace_back();
        std::copy(vertices.begin(), vertices.end(), triangle.begin());
        return text;
    }

    const char* scan_general_face(const char* text) {
        const char* const start = text;
        face_vertices_.clear();
        while (true) {
            const char* const previous = text;
            text = *text == ' ' && is_digit(text[1]) ? text + 1 : skip_to_vertex(text);
            if (is_line_end(*text)) {
                break;
            }
            if (text == previous) {
                throw_unexpected_token(text, "a blank between vertices");
            }
            read_face_vertex(text, face_vertices_.emplace_back());
        }
        if (face_vertices_.size() >= 3) {
            add_face();
        } else if (text + 1 == chunk_.end && chunk_.is_unterminated) {
            throw_unexpected_token(text, "three vertices");
        } else {
            record_skipped_line(start, "a face needs three vertices");
        }
        return text;
    }

    [[nodiscard]] const char* skip_to_vertex(const char* text) const {
        text = is_line_end(*text) ? text : skip_extended_blanks(text, chunk_.end);
        return *text == '#' ? find_line_end(text) : text;
    }

    void read_face_vertex(const char*& text, FaceVertex& vertex) const {
        const auto skip_to_index = [&](const char*& cursor) {
            const bool has_slash = *cursor == '/';
            cursor += has_slash ? 1 : 0;
            return has_slash && starts_index(cursor);
        };
        vertex = {read_index(text, &ElementCounts::positions, mesh_chunk_.positions.size())};
        if (skip_to_index(text)) {
            vertex.uv = read_index(text, &ElementCounts::uvs, mesh_chunk_.uvs.size());
        }
        if (skip_to_index(text)) {
            vertex.normal = read_index(text, &ElementCounts::normals, mesh_chunk_.normals.size());
        }
    }

    static bool starts_index(const char* text) { return *text != '/' && !is_space(*text); }

    [[gnu::always_inline]] std::uint32_t read_index(const char*& text,
                                                    std::size_t ElementCounts::* kind,
                                                    std::size_t in_chunk) const {
        const char* const start = text;
        const std::uint64_t index = read_plain_index(text);
        if (index < max_primitives && range_ == nullptr) [[likely]] {
            return static_cast<std::uint32_t>(index);
        }
        const auto [value, end] = read_general_index(start, kind, in_chunk);
        text = end;
        return value;
    }

    std::pair<std::uint32_t, const char*> read_general_index(const char* start,
                                                             std::size_t ElementCounts::* kind,
                                                             std::size_t in_chunk) const {
        const bool relative = *start == '-';
        const char* text = start + (relative || *start == '+' ? 1 : 0);
        if (!is_digit(*text)) {
            throw_unexpected_token(start, "an index");
        }
        const std::uint64_t size = read_unsigned(text);
        const bool optional = kind != &ElementCounts::positions;
        if (size == 0 && optional) {
            return {no_index, text};
        }
        if (size == 0 || size > max_primitives) {
            throw_unexpected_token(start, std::format("an index from 1 to {}", max_primitives));
        }
        if (range_ != nullptr && !(optional && range_->total.*kind == 0)) {
            const std::size_t known =
                relative ? range_->before.*kind + in_chunk : range_->total.*kind;
            if (size > known) {
                const char* const name = !optional                     ? "v"
                                         : kind == &ElementCounts::uvs ? "vt"
                                                                       : "vn";
                throw ParseError{start,
                                 std::format("index {} is out of range: there are {} '{}' lines{}",
                                             std::string_view(start, text), known, name,
                                             relative ? " before it" : "")};
            }
        }
        const auto index = static_cast<std::int64_t>(size);
        return {
            relative ? encode_local_index(static_cast<std::int64_t>(in_chunk) - index) : index - 1,
            text};
    }

    void add_face() {
        const std::size_t first = mesh_chunk_.triangles.size();
        const auto add = [&](std::uint32_t FaceVertex::* kind, Buffer<Triangle>& triangles) {
            const auto is_given = [&](const FaceVertex& vertex) {
                return vertex.*kind != no_index;
            };
            if (std::none_of(face_vertices_.begin(), face_vertices_.end(), is_given)) {
                return false;
            }
            if (triangles.size() != first) {
                triangles.resize(first, Triangle{no_index, no_index, no_index});
            }
            append_fan(
                face_vertices_.size(), [&](std::size_t i) { return face_vertices_[i].*kind; },
                triangles);
            return true;
        };
        add(&FaceVertex::position, mesh_chunk_.triangles);
        const bool has_uvs = add(&FaceVertex::uv, mesh_chunk_.uv_indices);
        const bool has_normals = add(&FaceVertex::normal, mesh_chunk_.normal_indices);
        mesh_chunk_.end_polygon(face_vertices_.size());
        plain_faces_ = face_vertices_.size() == 3 && !has_uvs && !has_normals;
    }

    void record_skipped_line(const char* position, std::string_view reason) {
        if (!metadata_.skipped) {
            metadata_.skipped = {chunk_.get_offset(position), std::string(reason)};
        }
    }

    /// Eight hexadecimal digits for each vertex: mask, red, green and blue.
    const char* scan_mrgb_colors(const char* text) {
        const char* const end = find_line_end(text);
        std::uint32_t code = 0;
        for (text = skip_blanks(text);
             end - text >= 8 && std::from_chars(text, text + 8, code, 16).ptr == text + 8;
             text += 8) {
            const auto bytes = std::bit_cast<Rgba8>(code);
            metadata_.vertex_colors.push_back({bytes[2], bytes[1], bytes[0], 255});
        }
        return end;
    }

    /// A statement that is rare, or has unusual spacing or letter case. Takes the start of the
    /// line.
    const char* scan_general_statement(const char* line) {
        line = skip_extended_blanks(line, chunk_.end);
        if (*line == '#' || is_line_end(*line)) {
            return get_word(line) == "#MRGB" ? scan_mrgb_colors(line + 5) : find_line_end(line);
        }
        const char* text = line;
        while (!is_space(*text) && skip_extended_blanks(text, chunk_.end) == text) {
            ++text;
        }
        const std::string_view keyword(line, text);
        if (is_keyword(keyword, "v")) {
            return scan_position(text);
        }
        if (is_keyword(keyword, "vn")) {
            return scan_normal(text);
        }
        if (is_keyword(keyword, "vt")) {
            return scan_uv(text);
        }
        if (is_keyword(keyword, "f") || is_keyword(keyword, "fo")) {
            return scan_general_face(text);
        }
        return scan_metadata_statement(keyword, skip_extended_blanks(text, chunk_.end));
    }

    const char* scan_metadata_statement(std::string_view keyword, const char* text) {
        const char* end = find_line_end(text);
        const std::string_view rest = trim_whitespace({text, end});
        const auto* const state = std::ranges::find_if(
            state_statements, [&](std::string_view name) { return is_keyword(keyword, name); });
        if (state != state_statements.end()) {
            const auto kind = static_cast<ObjStatement::Kind>(state - state_statements.begin());
            // 3ds Max has names such as "Material #25", so a comment needs a blank after its '#'.
            const std::string_view argument =
                kind == ObjStatement::smoothing ? remove_trailing_comment(rest)
                                                : trim_whitespace(rest.substr(0, rest.find(" # ")));
            metadata_.statements.push_back(
                {kind, mesh_chunk_.triangles.size(), std::string(argument)});
        } else if (is_keyword(keyword, "l")) {
            metadata_.has_lines = true;
        } else if (is_keyword(keyword, "p")) {
            metadata_.has_points = true;
        } else if (is_keyword(keyword, "mtllib")) {
            metadata_.libraries.emplace_back(rest);
        } else if (keyword.find('\0') != std::string_view::npos) {
            throw ParseError{keyword.data(), "binary data where OBJ text should be"};
        } else if (is_one_of(keyword, free_form_statements)) {
            record_skipped_line(keyword.data(),
                                "free-form curves and surfaces are not drawn; export polygons");
        } else if (!is_one_of(keyword, ignored_statements)) {
            record_skipped_line(keyword.data(), std::format("'{}' is not an OBJ statement",
                                                            make_printable(keyword)));
        }
        // A name may end in a backslash, so only a backslash that stands alone continues the line.
        while (trim_whitespace({text, end}).ends_with(" \\") && end + 1 < chunk_.end) {
            text = skip_extended_blanks(text + std::string_view(text, end).rfind('\\'), chunk_.end);
            end = find_line_end(text);
        }
        return end;
    }

    const TextChunk& chunk_;
    MeshChunk& mesh_chunk_;
    ObjChunkMetadata& metadata_;
    const ObjIndexRange* range_;
    std::vector<FaceVertex> face_vertices_;
    /// Whether the last face was a plain triangle, as the next then probably is.
    bool plain_faces_ = true;
};

}  // namespace

void scan_obj(const TextChunk& chunk, MeshChunk& mesh_chunk, ObjChunkMetadata& metadata,
              const ObjIndexRange* range) {
    ObjScanner(chunk, mesh_chunk, metadata, range).run();
}

std::vector<std::string> find_mtllib_lines(const TextChunk& chunk) {
    const std::string_view text(chunk.begin, chunk.end);
    MeshChunk unused_geometry;
    ObjChunkMetadata metadata;
    // The letter occurs in no geometry statement, so memchr skips nearly all of the text.
    for (const char letter : {'m', 'M'}) {
        for (std::size_t offset = 0; (offset = text.find(letter, offset)) != text.npos;) {
            const char* const line = chunk.begin + (text.find_last_of("\r\n", offset) + 1);
            const char* const end = find_line_end(&text[offset]) + 1;
            if (skip_extended_blanks(line, chunk.end) == &text[offset]) {
                scan_obj({line, end}, unused_geometry, metadata);
            }
            offset = end - chunk.begin;
        }
    }
    return metadata.libraries;
}

}  // namespace sunlit
