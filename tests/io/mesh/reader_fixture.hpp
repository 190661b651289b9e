// Running a reader on bytes in memory.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <format>
#include <sunlit/load.hpp>

#include "core/io/mesh/readers.hpp"
#include "tests/support/temporary_directory.hpp"

namespace sunlit::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct LoadResult {
    Scene scene;
    Summary summary;
    std::vector<std::string> warnings;
    std::string error;

    [[nodiscard]] const Mesh& mesh(std::size_t object = 0) const {
        if (!error.empty()) {
            throw Error(error);
        }
        return *std::get<std::shared_ptr<const Mesh>>(scene.objects.at(object).geometry);
    }
};

template <class Load>
LoadResult capture_result(const Load& run) {
    LoadResult result;
    try {
        result.scene = run([&](const std::string& line) { result.warnings.push_back(line); });
    } catch (const Error& error) {
        result.error = error.what();
    }
    result.summary = summarize(result.scene);
    return result;
}

using Reader = Scene (*)(const InputFile&, const ReadOptions&);

inline LoadResult read_bytes(Reader reader, std::string_view bytes,
                             std::size_t chunk_bytes = ReadOptions().chunk_bytes) {
    return capture_result([&](const WarningHandler& warn) {
        return reader(InputFile("model", Buffer<char>(bytes.begin(), bytes.end())),
                      {warn, chunk_bytes});
    });
}

inline LoadResult load_file(const std::filesystem::path& file) {
    return capture_result([&](const WarningHandler& warn) { return load(file, {warn}); });
}

inline std::string read_sample(const std::string& name) {
    return read_file(std::filesystem::path(SUNLIT_SAMPLES_DIR) / name);
}

inline std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t offset = 0; (offset = text.find(from, offset)) != std::string::npos;
         offset += to.size()) {
        text.replace(offset, from.size(), to);
    }
    return text;
}

template <class... T>
std::string pack_bytes(bool big_endian, T... values) {
    std::string bytes;
    const auto append = [&](auto value) {
        auto raw = std::bit_cast<std::array<char, sizeof value>>(value);
        std::reverse(raw.begin(), big_endian ? raw.end() : raw.begin());
        bytes.append(raw.data(), raw.size());
    };
    (append(values), ...);
    return bytes;
}

/// A image of one gray pixel.
inline std::string make_gray_image(char level) { return std::string("P5 1 1 255\n") + level; }

/// The names of each object's part and its ancestors, or those of its mesh's parts, as "a/b".
inline std::vector<std::string> list_part_paths(const Scene& scene) {
    std::vector<std::string> paths;
    const auto add_path = [&](const Part* part) {
        std::string& path = paths.emplace_back(part->name);
        while ((part = part->parent.get()) != nullptr) {
            path.insert(0, part->name + "/");
        }
    };
    for (const Object& object : scene.objects) {
        if (object.part) {
            add_path(object.part.get());
        }
        for (const PartRange& range :
             std::get<std::shared_ptr<const Mesh>>(object.geometry)->parts) {
            add_path(range.part.get());
        }
    }
    return paths;
}

template <class... Values>
std::string format_dynamic(std::string_view pattern, const Values&... values) {
    return std::vformat(pattern, std::make_format_args(values...));
}

}  // namespace sunlit::test
