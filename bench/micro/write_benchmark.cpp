// Times writing a 1080p image in each format, beside libpng.
// Usage: write_benchmark [benchmark options] [MODEL], by default the teapot.
#include <benchmark/benchmark.h>
#include <png.h>
#include <unistd.h>

#include <format>
#include <functional>
#include <print>
#include <sunlit/sunlit.hpp>

namespace {

namespace fs = std::filesystem;
using Writer = std::function<void(const sunlit::Image&, const fs::path&)>;

Writer libpng_writer(png_uint_32 flags) {
    return [flags](const sunlit::Image& image, const fs::path& file) {
        png_image png{.version = PNG_IMAGE_VERSION,
                      .width = static_cast<png_uint_32>(image.width),
                      .height = static_cast<png_uint_32>(image.height),
                      .format = PNG_FORMAT_RGB,
                      .flags = flags};
        png_image_write_to_file(&png, file.c_str(), 0, image.pixels.data(), 0, nullptr);
    };
}

void add(const std::string& name, const std::string& extension, const sunlit::PreparedScene& scene,
         const sunlit::RenderOptions& options, const Writer& write) {
    const auto run = [=](benchmark::State& state) {
        const fs::path file =
            fs::temp_directory_path() / std::format("sunlit-write-{}{}", getpid(), extension);
        sunlit::Image image(options.width, options.height, sunlit::pixel_format_for(file, false));
        sunlit::render(scene, options, sunlit::canvas_of(image));
        for ([[maybe_unused]] auto round : state) {
            write(image, file);
            state.PauseTiming();
            state.counters["bytes"] = static_cast<double>(fs::file_size(file));
            fs::remove(file);
            state.ResumeTiming();
        }
    };
    benchmark::RegisterBenchmark(name.c_str(), run)->UseRealTime()->Unit(benchmark::kMillisecond);
}

}  // namespace

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    const sunlit::PreparedScene scene(
        sunlit::load(argc > 1 ? argv[1] : SUNLIT_SOURCE_DIR "/data/teapot.obj"));
    const Writer ours = [](const auto& image, const auto& file) { sunlit::save(image, file); };
    for (const sunlit::Preset preset : {sunlit::Preset::plain, sunlit::Preset::standard}) {
        const std::string prefix =
            preset == sunlit::Preset::plain ? "write/plain/" : "write/standard/";
        const sunlit::RenderOptions options{.preset = preset};
        add(prefix + "png", ".png", scene, options, ours);
        add(prefix + "jpeg", ".jpg", scene, options, ours);
        add(prefix + "exr", ".exr", scene, options, ours);
        add(prefix + "libpng", ".png", scene, options, libpng_writer(0));
        add(prefix + "libpng_fast", ".png", scene, options, libpng_writer(PNG_IMAGE_FLAG_FAST));
    }
    benchmark::RunSpecifiedBenchmarks();
    return 0;
} catch (const std::exception& error) {
    std::print(stderr, "error: {}\n", error.what());
    return 2;
}
