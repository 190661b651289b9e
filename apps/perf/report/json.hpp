// Parsing and serializing JSON. Only source files include this, as nlohmann/json compiles slowly.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace sunlit::bench {

using Json = nlohmann::json;

/// Replaces invalid UTF-8 and ends with a newline. An `indent` of -1 gives one line.
inline std::string serialize_json(const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace sunlit::bench
