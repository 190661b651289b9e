#include "core/io/mesh/ply/ply_header.hpp"

#include <charconv>
#include <format>
#include <map>
#include <sstream>
#include <sunlit/error.hpp>

#include "core/base/text.hpp"
#include "core/io/mesh/text_scan.hpp"
#include "core/io/mesh/vertices.hpp"

namespace sunlit::ply {
namespace {

constexpr std::size_t max_header_bytes = 1 << 20;

template <class Value>
using Names = std::map<std::string_view, Value>;

Role get_property_role(std::string name, bool is_list, Element::Kind kind) {
    static const Names<Role> lists{{"vertex_indices", vertex_indices},
                                   {"vertex_index", vertex_indices},
                                   {"texcoord", face_uvs}};
    static const Names<Role> numbers{{"x", x},
                                     {"y", y},
                                     {"z", z},
                                     {"nx", nx},
                                     {"ny", ny},
                                     {"nz", nz},
                                     {"normal_x", nx},
                                     {"normal_y", ny},
                                     {"normal_z", nz},
                                     {"red", red},
                                     {"green", green},
                                     {"blue", blue},
                                     {"r", red},
                                     {"g", green},
                                     {"b", blue},
                                     {"f_dc_0", red},
                                     {"f_dc_1", green},
                                     {"f_dc_2", blue},
                                     {"u", u},
                                     {"v", v},
                                     {"s", u},
                                     {"t", v},
                                     {"intensity", intensity},
                                     {"classification", classification},
                                     {"opacity", opacity},
                                     {"scale_0", scale_0},
                                     {"scale_1", scale_1},
                                     {"scale_2", scale_2},
                                     {"rot_0", rot_0},
                                     {"rot_1", rot_1},
                                     {"rot_2", rot_2},
                                     {"rot_3", rot_3},
                                     {"packed_position", packed_position},
                                     {"class", classification},
                                     {"texnumber", texture_index}};
    for (const std::string_view prefix : {"diffuse_", "texture_", "scalar_"}) {
        name.erase(0, name.starts_with(prefix) ? prefix.size() : 0);
    }
    const Names<Role>& names = is_list ? lists : numbers;
    const auto found = names.find(name);
    const bool is_wrong_element = kind == Element::other || (is_list && kind == Element::vertices);
    return found == names.end() || is_wrong_element ? unused : found->second;
}

class HeaderParser {
public:
    explicit HeaderParser(const InputFile& source)
        : source_(source), text_(source.excerpt(0, max_header_bytes)) {}

    Header parse() {
        next_ = text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
        if (to_lower_case(
                trim_whitespace(std::string_view(text_).substr(next_, 64)).substr(0, 3)) != "ply") {
            source_.fail("not a PLY file: it does not start with 'ply'");
        }
        std::string keyword = read_next_line();
        const bool crlf = ends_in_crlf();
        for (; keyword != "end_header"; keyword = read_next_line()) {
            // Other lines are comments, which not every exporter marks as such.
            if (keyword == "format") {
                parse_format();
            } else if (keyword == "element") {
                parse_element();
            } else if (keyword == "property") {
                parse_property();
            } else if (keyword == "comment" && read_word() == "texturefile") {
                std::getline(line_, keyword);
                header_.texture_files.emplace_back(trim_whitespace(keyword));
            }
        }
        if (!has_format_) {
            fail("the header has no 'format' line");
        }
        // The first byte of a binary body may happen to be a line feed.
        header_.body_offset = next_ + (crlf && ends_in_crlf() ? 1 : 0);
        return std::move(header_);
    }

private:
    [[noreturn]] void fail(std::string_view cause) const {
        throw Error(source_.message_at_line(start_, cause));
    }

    [[nodiscard]] bool ends_in_crlf() const { return text_.compare(next_ - 1, 2, "\r\n") == 0; }

    /// Moves to the next line that is not blank, and returns its first word.
    std::string read_next_line() {
        start_ = text_.find_first_not_of(" \t\r\n", next_);
        const std::size_t end = text_.find_first_of("\r\n", start_);
        if (end == std::string::npos) {
            source_.fail(text_.size() < max_header_bytes
                             ? "the header has no 'end_header' line; the file seems truncated"
                             : "no 'end_header' line within the limit of 1 MiB for a header");
        }
        line_ = std::istringstream(text_.substr(start_, end - start_));
        next_ = end + 1;
        return read_word();
    }

    std::string read_word() {
        std::string text;
        line_ >> text;
        return to_lower_case(text);
    }

    template <class Value>
    Value look_up(const Names<Value>& names, const std::string& name, const char* expected) const {
        const auto found = names.find(name);
        if (found == names.end()) {
            fail(std::format("expected {}, found '{}'", expected, make_printable(name)));
        }
        return found->second;
    }

    [[nodiscard]] Scalar parse_type(const std::string& name) const {
        using enum Scalar;
        static const Names<Scalar> types{
            {"char", i8},    {"uchar", u8},    {"short", i16},   {"ushort", u16}, {"int", i32},
            {"uint", u32},   {"float", f32},   {"double", f64},  {"int8", i8},    {"uint8", u8},
            {"int16", i16},  {"uint16", u16},  {"int32", i32},   {"uint32", u32}, {"int64", i64},
            {"uint64", u64}, {"float32", f32}, {"float64", f64}, {"bool", u8}};
        return look_up(types, name, "a type such as uchar, int or float");
    }

    void parse_format() {
        const Names<Header::Encoding> encodings{{"ascii", Header::ascii},
                                                {"binary_little_endian", Header::little_endian},
                                                {"binary_big_endian", Header::big_endian}};
        header_.encoding =
            look_up(encodings, read_word(), "ascii, binary_little_endian or binary_big_endian");
        has_format_ = true;
    }

    void parse_element() {
        const std::string name = read_word();
        const std::string count = read_word();
        Element& element = header_.elements.emplace_back(Element{make_printable(name)});
        const char* const end = count.data() + count.size();
        const auto [stop, error] = std::from_chars(count.data(), end, element.count);
        if (error != std::errc() || stop != end) {
            fail(std::format("expected the element's count, found '{}'", make_printable(count)));
        }
        element.kind = name == "vertex"      ? Element::vertices
                       : name == "face"      ? Element::faces
                       : name == "tristrips" ? Element::strips
                                             : Element::other;
    }

    void parse_property() {
        if (header_.elements.empty()) {
            fail("a property comes before any element");
        }
        Element& element = header_.elements.back();
        Property property;
        std::string type = read_word();
        if (type == "list") {
            property.length_type = parse_type(read_word());
            type = read_word();
        }
        property.type = parse_type(type);
        const std::string name = read_word();
        const Role role = get_property_role(name, property.length_type.has_value(), element.kind);
        property.name = name;
        property.role = element.has(role) ? unused : role;
        if (name.starts_with("f_dc_")) {
            // A Gaussian splat's color is the weight of its constant spherical harmonic.
            property.scale = 0.28209479177387814;
            property.bias = 0.5;
        } else if (get_byte_size(property.type) == 1) {
            property.scale = 1.0 / 255;
        }
        element.properties.push_back(property);
    }

    const InputFile& source_;
    const std::string text_;
    std::size_t start_ = 0;
    std::size_t next_ = 0;
    std::istringstream line_;
    bool has_format_ = false;
    Header header_;
};

void check_roles(const InputFile& source, const Element& element) {
    if (element.kind == Element::vertices && !element.has_all(x, 3) &&
        !element.has(packed_position)) {
        source.fail("the vertex element needs the properties x, y and z");
    }
    if ((element.kind == Element::faces || element.kind == Element::strips) &&
        !element.has(vertex_indices)) {
        source.fail(std::format("the {} element needs a list called vertex_indices", element.name));
    }
}

void check_length(const InputFile& source, const Header& header) {
    std::uint64_t remaining_bytes = source.size() - header.body_offset;
    for (const Element& element : header.elements) {
        const std::size_t record = header.encoding == Header::ascii ? element.properties.size()
                                                                    : element.get_min_record_size();
        if (element.count > remaining_bytes / record) {
            source.fail_at_byte(
                source.size(),
                std::format("the file is truncated: its header promises {} {} records",
                            element.count, element.name));
        }
        remaining_bytes -= element.count * record;
    }
}

}  // namespace

bool Element::has(Role role) const {
    return std::any_of(properties.begin(), properties.end(),
                       [&](const Property& property) { return property.role == role; });
}

bool Element::has_all(Role first, int size) const {
    return size == 0 || (has(first) && has_all(static_cast<Role>(first + 1), size - 1));
}

bool Element::has_splats() const { return has(opacity) && has_all(scale_0, 3); }

bool Element::has_lists() const {
    return std::any_of(properties.begin(), properties.end(),
                       [](const Property& property) { return property.length_type.has_value(); });
}

std::size_t Element::get_min_record_size() const {
    std::size_t bytes = 0;
    for (const Property& property : properties) {
        bytes += get_byte_size(property.length_type.value_or(property.type));
    }
    return bytes;
}

Header read_header(const InputFile& source) {
    Header header = HeaderParser(source).parse();
    std::erase_if(header.elements, [](const Element& element) {
        return element.count == 0 || (element.properties.empty() && element.kind == Element::other);
    });
    bool colored_vertices = false;
    for (const Element& element : header.elements) {
        check_roles(source, element);
        if (element.kind == Element::vertices) {
            header.vertex_count += element.count;
            colored_vertices |= element.has_all(red, 3);
        } else {
            header.colored_faces |= element.has_all(red, 3);
        }
    }
    header.colored_faces &= !colored_vertices && header.texture_files.empty();
    check_length(source, header);
    check_count(source, header.vertex_count, "vertices");
    return header;
}

}  // namespace sunlit::ply
