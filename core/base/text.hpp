// Small operations on ASCII text.
#pragma once

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace sunlit {

/// Without the blanks and line ends around it.
inline std::string_view trim_whitespace(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// With A to Z in lower case.
inline std::string to_lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return result;
}

/// In lower case, with its dot.
inline std::string get_extension(const std::filesystem::path& file) {
    return to_lower_case(file.extension().string());
}

inline std::string join(const std::vector<std::string>& items, std::string_view separator) {
    return items | std::views::join_with(separator) | std::ranges::to<std::string>();
}

/// A piece of a file, made short and safe enough to stand in a one-line message.
inline std::string make_printable(std::string_view text, std::size_t longest = 40) {
    std::string result(text.substr(0, longest));
    std::replace_if(
        result.begin(), result.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return text.size() > longest ? result + "..." : result;
}

}  // namespace sunlit
