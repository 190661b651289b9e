// The benchmark views, as bench/meshes/views.tsv lists them.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <sunlit/error.hpp>
#include <sunlit/options.hpp>
#include <vector>

namespace sunlit::bench {

struct BenchmarkView {
    std::string name;
    std::string mesh;
    RenderOptions options{.preset = Preset::plain, .camera = {.fov_degrees = 40}};
};

inline std::vector<BenchmarkView> read_views(const std::filesystem::path& table = SUNLIT_VIEWS) {
    std::ifstream lines(table);
    std::string line;
    std::getline(lines, line);
    std::vector<BenchmarkView> views;
    while (std::getline(lines, line)) {
        std::istringstream fields(line);
        char separator = 0;
        const auto vector = [&] {
            Vec3 v;
            fields >> v.x >> separator >> v.y >> separator >> v.z;
            return v;
        };
        BenchmarkView& view = views.emplace_back();
        fields >> view.name >> view.mesh;
        view.options.camera.position = vector();
        view.options.camera.target = vector();
        view.options.sun.direction = vector();
        if (!(fields >> view.options.width >> separator >> view.options.height)) {
            throw Error(table.string() + ": cannot read the view '" + line + "'");
        }
    }
    if (views.empty()) {
        throw Error(table.string() + " lists no views");
    }
    return views;
}

}  // namespace sunlit::bench
