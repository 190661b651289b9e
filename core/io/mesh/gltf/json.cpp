#include "core/io/mesh/gltf/json.hpp"

#include <format>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "core/base/text.hpp"

namespace sunlit::gltf {

/// Receives the events of nlohmann's parser, which fixes the names of the public methods.
class JsonBuilder {
public:
    JsonBuilder(std::size_t text_size, std::pmr::monotonic_buffer_resource& arena)
        : text_size_(text_size), arena_(arena) {}

    [[nodiscard]] Json get_root() const { return pending_.front(); }

    bool null() {
        push_value(Json::Type::null);
        return true;
    }
    bool boolean(bool value) {
        push_value(Json::Type::boolean).number_ = value ? 1 : 0;
        return true;
    }
    bool number_float(double value, const std::string& /*text*/) {
        push_value(Json::Type::number).number_ = value;
        return true;
    }
    bool number_integer(std::int64_t value) { return number_float(static_cast<double>(value), {}); }
    bool number_unsigned(std::uint64_t value) {
        return number_float(static_cast<double>(value), {});
    }
    bool string(const std::string& text) {
        Json& value = push_value(Json::Type::string);
        value.characters_ = copy_to_arena(text.data(), text.size());
        value.size_ = text.size();
        return true;
    }
    static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
    bool key(const std::string& name) {
        auto found = keys_.find(name);
        if (found == keys_.end()) {
            found = keys_.emplace(copy_to_arena(name.c_str(), name.size() + 1), name.size()).first;
        }
        next_key_ = found->data();
        return true;
    }
    bool start_array(std::size_t /*size*/) {
        if (open_containers_.size() == max_json_nesting) {
            throw JsonError{
                std::format("the JSON is nested deeper than the limit of {}", max_json_nesting)};
        }
        open_containers_.push_back(pending_.size());
        push_value(Json::Type::container);
        return true;
    }
    bool end_array() {
        const std::size_t index = open_containers_.back();
        Json& container = pending_[index];
        container.size_ = pending_.size() - index - 1;
        container.children_ = copy_to_arena(&container + 1, container.size_);
        pending_.resize(index + 1);
        open_containers_.pop_back();
        return true;
    }
    bool start_object(std::size_t size) { return start_array(size); }
    bool end_object() { return end_array(); }

    [[nodiscard]] bool parse_error(std::size_t offset, const std::string& /*token*/,
                                   const std::exception& error) const {
        // The message starts with an identifier in brackets.
        const std::string_view message = error.what();
        throw JsonError{offset > text_size_
                            ? "the JSON is incomplete; the file seems truncated"
                            : make_printable(message.substr(message.find("] ") + 2), 160)};
    }

private:
    Json& push_value(Json::Type type) {
        Json& value = pending_.emplace_back();
        value.key_ = std::exchange(next_key_, "");
        value.type_ = type;
        return value;
    }

    template <class T>
    const T* copy_to_arena(const T* values, std::size_t count) {
        T* const copy = std::pmr::polymorphic_allocator<T>(&arena_).allocate(count);
        std::uninitialized_copy_n(values, count, copy);
        return copy;
    }

    std::size_t text_size_;
    std::pmr::monotonic_buffer_resource& arena_;
    /// The containers that are still open, each followed by its children so far.
    std::vector<Json> pending_;
    std::vector<std::size_t> open_containers_;
    std::unordered_set<std::string_view> keys_;
    const char* next_key_ = "";
};

Json parse_json(std::string_view text, std::pmr::monotonic_buffer_resource& arena) {
    if (text.size() > std::numeric_limits<std::uint32_t>::max()) {
        throw JsonError{"the JSON is longer than the limit of 4 GiB"};
    }
    JsonBuilder builder(text.size(), arena);
    nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, true, true);
    return builder.get_root();
}

const Json& Json::operator[](std::size_t index) const {
    static constexpr Json null;
    return index < size() ? children_[index] : null;
}

const Json& Json::operator[](std::string_view key) const {
    const std::span<const Json> children = get_children();
    return (*this)[std::ranges::find(children, key, &Json::get_key) - children.begin()];
}

std::span<const Json> Json::get_children() const {
    return type_ == Type::container ? std::span(children_, size_) : std::span<const Json>();
}

bool Json::get_bool(bool default_value) const {
    return type_ == Type::boolean ? number_ != 0 : default_value;
}

double Json::get_number(double default_value) const {
    return type_ == Type::number ? number_ : default_value;
}

std::string_view Json::get_string() const {
    return type_ == Type::string ? std::string_view(characters_, size_) : "";
}

Vec3 Json::get_vector(Vec3 default_value, std::size_t first) const {
    for (int axis = 0; axis < 3; ++axis) {
        default_value[axis] = (*this)[first + axis].get_number(default_value[axis]);
    }
    return default_value;
}

std::optional<std::size_t> Json::find_integer() const {
    const double value = get_number(is_null() ? -1 : -2);
    if (value < -1 || value > 0x1p53 || value != std::floor(value)) {
        throw JsonError{std::format("not valid glTF: {} is not an integer from 0 up",
                                    get_key().empty() ? "an index" : make_printable(key_))};
    }
    return value < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(value));
}

std::size_t Json::get_integer(std::string_view key) const {
    if (const std::optional<std::size_t> value = (*this)[key].find_integer()) {
        return *value;
    }
    throw JsonError{std::format("not valid glTF: the required property {} is missing", key)};
}

}  // namespace sunlit::gltf
