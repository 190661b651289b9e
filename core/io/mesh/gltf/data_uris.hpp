// The base64 data that a glTF file may hold in its URIs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/io/file/input_file.hpp"

namespace sunlit::gltf {

/// Such data is nearly all of an embedded file, and the JSON parser would take it a byte at a time.
/// So it is extracted first and decoded on all threads.
class DataUris {
public:
    /// Returns `json` with a short placeholder in place of each run of data. `json` must outlive
    /// this.
    std::string extract(std::string_view json);

    /// The contents of a `data:` URI from the extracted JSON; nothing for any other URI.
    [[nodiscard]] std::optional<Buffer<char>> decode(const InputFile& source,
                                                     std::string_view uri) const;

private:
    std::vector<std::string_view> payloads_;
};

}  // namespace sunlit::gltf
