// One frame of one scene, whose phases can be run repeatedly.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <sunlit/render.hpp>

namespace sunlit::bench {

enum class Phase : std::uint8_t { load, build, render, write, total };
const char* get_name(Phase phase);

/// The names of the values of `Preset`, in order.
std::vector<std::string> list_preset_names();

/// What the user asked `bench` to measure.
struct BenchOptions {
    /// Empty for the built-in scenes.
    std::string input;
    std::string isa;
    /// Empty for each benchmark's default.
    std::optional<Preset> preset;
    /// 0 for all that the process may use.
    int thread_count = 0;
    /// 0 for each benchmark's default.
    int width = 0;
    int height = 0;
    WarningHandler warn;

    /// The scene's camera and sun, with these defaults for what the user did not set.
    [[nodiscard]] RenderOptions make_render_options(const Scene& scene, Preset default_preset,
                                                    int default_width) const;
};

/// What a benchmark reports beside its time.
struct Fingerprint {
    std::map<std::string, std::uint64_t> counters;
    std::string image_hash;
};

class BenchmarkFixture {
public:
    /// Prepares the scene and renders it once, counting the work.
    BenchmarkFixture(Scene scene, const RenderOptions& render_options, const BenchOptions& options);

    /// Loading does nothing for a generated scene, and writing encodes a PNG but discards it.
    void run_phase(Phase phase);
    /// Touches the memory that a phase will allocate. A virtual machine can take many times as
    /// long to fault in pages that have been idle.
    void warm_memory(Phase phase);

    [[nodiscard]] const PreparedScene& get_prepared_scene() const { return prepared_; }
    [[nodiscard]] const RenderOptions& get_options() const { return options_; }
    [[nodiscard]] const Image& get_image() const { return image_; }
    [[nodiscard]] const RenderReport& get_report() const { return report_; }
    [[nodiscard]] bool has_only_triangles() const;

    /// The non-zero counters and the image's hash; empty for a phase that does not render.
    [[nodiscard]] Fingerprint make_fingerprint(Phase phase) const;

private:
    Scene scene_;
    std::filesystem::path file_;
    RenderOptions options_;
    PreparedScene prepared_;
    Image image_;
    RenderReport report_;
};

}  // namespace sunlit::bench
