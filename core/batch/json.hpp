// What the JSON reports share.
#pragma once

#include <nlohmann/json.hpp>
#include <sunlit/math.hpp>

namespace sunlit::batch {

using Json = nlohmann::ordered_json;

inline constexpr int report_version = 1;

/// File and part names need not be UTF-8, but JSON must.
inline std::string format_json(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

inline Json make_json(Vec3 vector) { return std::array{vector.x, vector.y, vector.z}; }

inline Json make_json(const Bounds& bounds) {
    const auto& [lower, upper] = bounds;
    return bounds.empty() ? Json()
                          : Json(std::array{lower.x, lower.y, lower.z, upper.x, upper.y, upper.z});
}

}  // namespace sunlit::batch
