#include "core/batch/frame_buffer.hpp"

#include <unistd.h>

#include <algorithm>
#include <format>
#include <fstream>

#include "core/io/image/encode.hpp"
#include "parallel/pool.hpp"

namespace sunlit::batch {
namespace {

/// The machine's memory, or the container's if that is less.
double get_usable_memory_bytes() {
    const double machine = 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    double container = 0;
    std::ifstream("/sys/fs/cgroup/memory.max") >> container;
    return container > 0 ? std::min(machine, container) : machine;
}

PixelFormat select_pixel_format(const PlannedFrame& frame, const RenderOptions& options) {
    return pixel_format_for(frame.output, options.background && options.background->transparent);
}

bool is_derived(LayerKind kind) {
    return kind == LayerKind::object || kind == LayerKind::material || kind == LayerKind::mask;
}

void derive_layer(Layer& layer, std::span<const std::int32_t> objects,
                  std::span<const std::int32_t> triangles, const PartIndex* index) {
    auto* const ids = reinterpret_cast<std::int32_t*>(layer.values.data());
    auto* const coverage = reinterpret_cast<float*>(layer.values.data());
    const auto get_id =
        layer.kind == LayerKind::object ? &PartIndex::get_part_id : &PartIndex::get_material_id;
    parallel::for_chunks(objects.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
        for (std::size_t pixel = begin; pixel < end; ++pixel) {
            if (layer.kind == LayerKind::mask) {
                coverage[pixel] = objects[pixel] < 0 ? 0 : 1;
            } else {
                ids[pixel] =
                    objects[pixel] < 0 ? -1 : (index->*get_id)(objects[pixel], triangles[pixel]);
            }
        }
    });
}

}  // namespace

bool needs_part_index(const std::vector<AovRequest>& aovs) {
    return std::ranges::any_of(aovs, [](const AovRequest& aov) {
        return aov.kind == LayerKind::object || aov.kind == LayerKind::material;
    });
}

void validate_frame(const PlannedFrame& frame, const std::vector<AovRequest>& aovs,
                    const RenderOptions& options) {
    validate_image_size(frame.output, options.width, options.height);
    std::size_t pixel_bytes = bytes_per_pixel(select_pixel_format(frame, options));
    for (const AovRequest& aov : aovs) {
        pixel_bytes += Layer::channels(aov.kind) * sizeof(float);
    }
    // Linux grants more memory than it has, and kills the process that then uses it.
    static const double usable_bytes = get_usable_memory_bytes();
    const double required_bytes = 1.0 * options.width * options.height * pixel_bytes;
    if (required_bytes > usable_bytes) {
        throw Error(std::format(
            "out of memory: {}x{} needs {:.1f} GB and there are {:.1f}; try a smaller --resolution",
            options.width, options.height, required_bytes / 1e9, usable_bytes / 1e9));
    }
}

FrameBuffer::FrameBuffer(const PlannedFrame& frame, const std::vector<AovRequest>& aovs,
                         const RenderOptions& options, RowRange rows)
    : first_row_(rows.first_row),
      image_(options.width, rows.row_count > 0 ? rows.row_count : options.height,
             select_pixel_format(frame, options)) {
    for (const AovRequest& aov : aovs) {
        layers_.emplace_back(image_.width, image_.height, aov.kind);
    }
}

View FrameBuffer::render(const PreparedScene& scene, const RenderOptions& options,
                         const PartIndex* part_index, const RenderControl& control) {
    Canvas canvas = canvas_of(image_);
    canvas.first_row = first_row_;
    canvas.rows = image_.height;
    Buffer<std::int32_t> objects;
    Buffer<std::int32_t> triangles;
    for (Layer& layer : layers_) {
        if (is_derived(layer.kind)) {
            objects.resize(std::size_t{1} * image_.width * image_.height);
            triangles.resize(objects.size());
            canvas.object = objects.data();
            canvas.triangle = triangles.data();
        } else {
            layer.attach_to(canvas);
        }
    }
    const View view = sunlit::render(scene, options, canvas, control).view;
    for (Layer& layer : layers_) {
        if (is_derived(layer.kind)) {
            derive_layer(layer, objects, triangles, part_index);
        }
    }
    return view;
}

std::vector<std::span<std::uint8_t>> FrameBuffer::get_planes(RowRange rows) {
    const auto get_band = [&](Buffer<std::uint8_t>& bytes, std::size_t row_bytes) {
        return std::span(bytes).subspan((rows.first_row - first_row_) * row_bytes,
                                        rows.row_count * row_bytes);
    };
    std::vector<std::span<std::uint8_t>> planes{get_band(image_.pixels, image_.row_bytes())};
    for (Layer& layer : layers_) {
        planes.push_back(get_band(layer.values, layer.row_bytes()));
    }
    return planes;
}

}  // namespace sunlit::batch
