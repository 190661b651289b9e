#include "core/batch/file_patterns.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <sunlit/error.hpp>

#include "core/base/text.hpp"

namespace sunlit::batch {
namespace {

/// The placeholder with which `text` starts, or nothing. A format such as {frame:03} counts, so
/// that it is rejected; a GUID in braces does not.
std::string_view match_placeholder(std::string_view text) {
    if (!text.starts_with('{') || !text.contains('}')) {
        return {};
    }
    const std::string_view name = text.substr(1, text.find_first_of(":}") - 1);
    const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; };
    return std::ranges::all_of(name, is_letter) ? text.substr(0, text.find('}') + 1) : "";
}

}  // namespace

bool has_placeholders(std::string_view pattern) {
    for (; !pattern.empty(); pattern.remove_prefix(1)) {
        if (!match_placeholder(pattern).empty()) {
            return true;
        }
    }
    return false;
}

std::filesystem::path expand_pattern(std::string_view pattern, const PlaceholderValues& values) {
    std::string name;
    for (std::size_t offset = 0; offset < pattern.size();) {
        const std::string_view placeholder = match_placeholder(pattern.substr(offset));
        if (placeholder.empty()) {
            name += pattern[offset++];
            continue;
        }
        const auto value = values.find(placeholder);
        if (value == values.end()) {
            std::vector<std::string> known;
            for (const auto& entry : values) {
                known.emplace_back(entry.first);
            }
            throw Error(std::format("{}: unknown placeholder {}; use {}", pattern, placeholder,
                                    join(known, ", ")));
        }
        name += value->second;
        offset += placeholder.size();
    }
    return name;
}

std::string format_frame_index(int index, int frame_count) {
    const std::size_t width = std::max<std::size_t>(4, std::to_string(frame_count - 1).size());
    return std::format("{:0{}}", index, width);
}

}  // namespace sunlit::batch
