// Loading from the page cache. With no arguments: a generated model in every format, at two sizes.
// With files as arguments: those, and for each OBJ also tinyobjloader.
#include <benchmark/benchmark.h>
#include <tiny_obj_loader.h>
#include <unistd.h>

#include <format>
#include <sunlit/load.hpp>

#include "bench/micro/model_files.hpp"

namespace {

namespace fs = std::filesystem;

void time_sunlit(benchmark::State& state, const fs::path& file) {
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(sunlit::load(file));
    }
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(fs::file_size(file)));
}

void time_tinyobjloader(benchmark::State& state, const fs::path& file) {
    tinyobj::ObjReaderConfig fastest;
    fastest.vertex_color = false;
    while (state.KeepRunning()) {
        if (!tinyobj::ObjReader().ParseFromFile(file, fastest)) {
            state.SkipWithError("tinyobjloader rejected the file");
        }
    }
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(fs::file_size(file)));
}

/// Google Benchmark calls this several times over, so the latest file is kept.
void time_generated(benchmark::State& state, const sunlit::bench::ModelFormat& format,
                    std::size_t triangle_count, const fs::path& directory) {
    const fs::path file = directory / std::format("{}-{}", triangle_count, format.name);
    if (!fs::exists(file)) {
        fs::remove_all(directory);
        fs::create_directory(directory);
        format.write(sunlit::bench::make_ground(triangle_count), file);
    }
    time_sunlit(state, file);
}

template <class... Arguments>
void add(const std::string& name, const Arguments&... arguments) {
    benchmark::RegisterBenchmark(name.c_str(), arguments...)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
}

}  // namespace

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    const std::vector<fs::path> files(argv + 1, argv + argc);
    for (const fs::path& file : files) {
        add("sunlit/" + file.filename().string(), time_sunlit, file);
        if (file.extension() == ".obj") {
            add("tinyobjloader/" + file.filename().string(), time_tinyobjloader, file);
        }
    }
    const fs::path directory =
        fs::temp_directory_path() / std::format("sunlit-load-bench-{}", getpid());
    if (files.empty()) {
        for (const sunlit::bench::ModelFormat& format : sunlit::bench::get_model_formats()) {
            for (const std::size_t triangle_count : {400'000, 4'000'000}) {
                add(std::format("{}/{}", format.name, triangle_count), time_generated, format,
                    triangle_count, directory);
            }
        }
    }
    benchmark::RunSpecifiedBenchmarks();
    fs::remove_all(directory);
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
}
