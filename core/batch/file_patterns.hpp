// File names with placeholders such as {model} and {frame}.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace sunlit::batch {

inline constexpr std::string_view model_placeholder = "{model}";
inline constexpr std::string_view path_placeholder = "{path}";
inline constexpr std::string_view frame_placeholder = "{frame}";
inline constexpr std::string_view camera_placeholder = "{camera}";
inline constexpr std::string_view time_placeholder = "{time}";

/// By placeholder.
using PlaceholderValues = std::map<std::string_view, std::string>;

bool has_placeholders(std::string_view pattern);

/// Throws Error if the pattern has a word in braces that is not a key of `values`.
std::filesystem::path expand_pattern(std::string_view pattern, const PlaceholderValues& values);

/// Four digits, or as many as the last frame needs, so that names sort in frame order.
std::string format_frame_index(int index, int frame_count);

}  // namespace sunlit::batch
