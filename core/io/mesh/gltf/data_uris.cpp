#include "core/io/mesh/gltf/data_uris.hpp"

#include <array>
#include <atomic>
#include <charconv>
#include <format>

#include "core/base/text.hpp"
#include "parallel/pool.hpp"

namespace sunlit::gltf {
namespace {

constexpr std::string_view base64_tag = ";base64,";
constexpr std::uint8_t not_base64 = 0x80;

constexpr std::array<std::uint8_t, 256> base64_values = [] {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::uint8_t, 256> values{};
    values.fill(not_base64);
    for (std::size_t i = 0; i < digits.size(); ++i) {
        values[static_cast<unsigned char>(digits[i])] = static_cast<std::uint8_t>(i);
    }
    return values;
}();

/// Turns group_count of four digits into three bytes each, and returns whether all were digits.
bool decode_groups(const char* text, std::size_t group_count, char* out) {
    unsigned seen = 0;
    for (; group_count != 0; --group_count) {
        std::uint32_t bits = 0;
        for (int i = 0; i < 4; ++i) {
            const unsigned value = base64_values[static_cast<unsigned char>(*text++)];
            bits = bits << 6 | value;
            seen |= value;
        }
        for (const int shift : {16, 8, 0}) {
            *out++ = static_cast<char>(bits >> shift);
        }
    }
    return (seen & not_base64) == 0;
}

std::optional<Buffer<char>> decode_base64(std::string_view text) {
    text = text.substr(0, text.find_last_not_of('=') + 1);
    const std::size_t group_count = text.size() / 4;
    Buffer<char> bytes(3 * group_count + 3);
    std::string last(text.substr(4 * group_count));
    last.resize(4, 'A');
    std::atomic<bool> valid{decode_groups(last.data(), 1, &bytes[3 * group_count])};
    parallel::for_chunks(group_count, 1 << 20, [&](std::size_t begin, std::size_t end) {
        if (!decode_groups(&text[4 * begin], end - begin, &bytes[3 * begin])) {
            valid = false;
        }
    });
    bytes.resize(text.size() * 3 / 4);
    return valid ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace

std::string DataUris::extract(std::string_view json) {
    std::string rest;
    for (std::size_t tag = 0; (tag = json.find(base64_tag)) != std::string_view::npos;) {
        rest += json.substr(0, tag + base64_tag.size());
        json.remove_prefix(tag + base64_tag.size());
        const std::string_view data = json.substr(0, json.find('"'));
        // Escapes are left to the parser.
        if (data.find('\\') == std::string_view::npos) {
            rest += std::format("#{}", payloads_.size());
            payloads_.push_back(data);
        } else {
            rest += data;
        }
        json.remove_prefix(data.size());
    }
    return rest.append(json);
}

std::optional<Buffer<char>> DataUris::decode(const InputFile& source, std::string_view uri) const {
    if (!uri.starts_with("data:")) {
        return std::nullopt;
    }
    std::optional<Buffer<char>> bytes;
    if (const std::size_t tag = uri.find(base64_tag); tag != std::string_view::npos) {
        const std::string_view data = uri.substr(tag + base64_tag.size());
        std::size_t placeholder = payloads_.size();
        if (data.starts_with('#')) {
            std::from_chars(data.data() + 1, data.data() + data.size(), placeholder);
        }
        bytes = decode_base64(placeholder < payloads_.size() ? payloads_[placeholder] : data);
    }
    if (!bytes) {
        source.fail(std::format("the URI '{}' holds no valid base64 data",
                                make_printable(uri.substr(0, uri.find(',')))));
    }
    return bytes;
}

}  // namespace sunlit::gltf
