// Turns options into a kernel's frame, and hands its tiles to the threads.
#include <atomic>
#include <chrono>
#include <format>
#include <mutex>
#include <sunlit/render.hpp>
#include <utility>

#include "core/render/distant_camera.hpp"
#include "core/render/frame_lighting.hpp"
#include "core/render/prepared_scene.hpp"
#include "core/render/relief.hpp"
#include "core/scene/validate_options.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

using SceneData = PreparedScene::Data;

/// In model sizes. From further away, floats cannot tell the model's front from its back.
constexpr double max_camera_distance = 1e6;

bool has_ground(const SceneData& scene, const RenderOptions& options) {
    const bool is_lit = options.preset != Preset::plain && options.preset != Preset::unlit;
    return options.ground.value_or(options.ground_height || (is_lit && !options.camera.pose &&
                                                             !scene.fields.has_ground_geometry()));
}

/// A landscape's own viewpoint stands in for automatic framing; yaw and pitch then turn the head.
RenderOptions apply_landscape_camera(const SceneData& scene, RenderOptions options) {
    Camera& camera = options.camera;
    if (scene.landscape_camera && !camera.position && !camera.target && !camera.orthographic &&
        !camera.ortho_height) {
        camera.position = scene.landscape_camera->position;
        if (!camera.yaw_degrees && !camera.pitch_degrees) {
            camera.target = scene.landscape_camera->target;
        }
    }
    return options;
}

kernel::SectionPlane make_section_plane(const SceneData& scene, const RenderOptions& options) {
    if (!options.section) {
        return {};
    }
    // In working space. It keeps faces that lie in the plane.
    constexpr double tolerance = 0.003;
    const auto [axis, value, removes_below] = *options.section;
    const float sign = removes_below ? -1 : 1;
    return {true, options.section_shadows, axis, sign,
            float(sign * scene.space.to_working({value, value, value})[axis] + tolerance)};
}

kernel::FrameParameters make_frame(const SceneData& scene, const RenderOptions& options,
                                   const View& view) {
    const WorkingSpace& space = scene.space;
    return {.width = options.width,
            .height = options.height,
            .camera = {.position = space.to_working(view.position),
                       .right = view.right,
                       .down = -view.up,
                       .forward = view.forward,
                       .pixel_size = view.pixel_size * (view.orthographic ? space.scale : 1),
                       .orthographic = view.orthographic,
                       .scene_unit = 1 / space.scale,
                       .pixel_aspect = view.pixel_aspect,
                       .center_offset = view.center_offset},
            .lighting = make_lighting(scene, options, view, has_ground(scene, options)),
            .section = make_section_plane(scene, options),
            .fields = scene.fields.view(),
            .geometries = scene.geometries.data(),
            .needs_materials = options.preset != Preset::plain,
            .draws_edges = options.edges,
            .normals = options.normals};
}

/// Fills in the canvas's defaults, and checks the rest.
Canvas complete_canvas(Canvas canvas, const RenderOptions& options) {
    const std::size_t row_bytes = bytes_per_pixel(canvas.format) * options.width;
    canvas.row_stride = canvas.row_stride == 0 ? row_bytes : canvas.row_stride;
    if (canvas.row_stride < row_bytes) {
        throw Error(std::format("the canvas's row stride is {} bytes, but a row needs {}",
                                canvas.row_stride, row_bytes));
    }
    if (canvas.first_row < 0 || canvas.first_row >= options.height || canvas.rows < 0 ||
        canvas.rows > options.height - canvas.first_row) {
        throw Error(std::format("a band of {} rows from row {} does not fit an image of {} rows",
                                canvas.rows, canvas.first_row, options.height));
    }
    canvas.rows = canvas.rows == 0 ? options.height - canvas.first_row : canvas.rows;
    return canvas;
}

/// One integrator's work on a canvas. Its blocks lie on a grid over the full image, so a band
/// gets the same bytes as the image would.
class RenderPass {
public:
    RenderPass(const kernel::Integrator& integrator, const kernel::FrameParameters& frame,
               const Canvas& canvas)
        : integrator_(integrator),
          frame_(frame),
          canvas_(canvas),
          side_(integrator.get_block_side(frame)),
          column_count_(parallel::chunk_count(frame.width, side_)),
          first_row_(canvas.first_row / side_),
          block_count_(
              column_count_ *
              (parallel::chunk_count(canvas.first_row + canvas.rows, side_) - first_row_)) {}

    void run(const RenderControl& control, RenderReport& report) {
        const std::size_t first_time = report.tile_seconds.size();
        report.tile_seconds.resize(first_time + (control.measure ? block_count_ : 0));
        parallel::for_each_dynamic(block_count_, [&](const parallel::NextIndex& next) {
            Buffer<std::byte> scratch(integrator_.scratch_bytes);
            WorkCounters counters;
            bool saw_model = false;
            for (std::size_t block = 0; next(block);) {
                if (control.measure) {
                    const auto start = std::chrono::steady_clock::now();
                    saw_model |= render_block(block, scratch.data(), &counters);
                    report.tile_seconds[first_time + block] =
                        std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
                            .count();
                } else {
                    saw_model |= render_block(block, scratch.data(), nullptr);
                }
                if (control.progress) {
                    report_progress(control);
                }
            }
            const std::scoped_lock lock(mutex_);
            accumulate_counters(report.counters, counters);
            report.saw_model |= saw_model;
        });
    }

private:
    bool render_block(std::size_t block, void* scratch, WorkCounters* counters) const {
        // Blocks go down the columns of a stripe. Threads that worked side by side would fetch
        // each other's pixels along with their own.
        constexpr std::size_t stripe_rows = 32;
        const std::size_t top = block / (column_count_ * stripe_rows) * stripe_rows;
        const std::size_t rows = std::min(stripe_rows, block_count_ / column_count_ - top);
        const std::size_t index_in_stripe = block - top * column_count_;
        return integrator_.render_block(frame_, canvas_, index_in_stripe / rows * side_,
                                        (first_row_ + top + index_in_stripe % rows) * side_,
                                        scratch, counters);
    }

    void report_progress(const RenderControl& control) {
        // Only the last report waits its turn.
        std::unique_lock lock(mutex_, std::defer_lock);
        if (++finished_count_ == block_count_) {
            lock.lock();
        } else if (!lock.try_lock()) {
            return;
        }
        if (!control.progress(static_cast<double>(finished_count_) / block_count_)) {
            throw Cancelled();
        }
    }

    const kernel::Integrator& integrator_;
    const kernel::FrameParameters& frame_;
    const Canvas& canvas_;
    int side_;
    std::size_t column_count_;
    std::size_t first_row_;
    std::size_t block_count_;
    std::atomic<std::size_t> finished_count_{0};
    std::mutex mutex_;
};

/// Has materials, but the same surfaces as the other AOVs.
kernel::MeshView get_material_aov_mesh(const SceneData& scene, const RenderOptions& options) {
    kernel::MeshView mesh = scene.get_mesh_view(MeshDetail::normals);
    if (options.preset == Preset::plain) {
        mesh.materials = {.instances = mesh.materials.instances,
                          .uniform = mesh.materials.uniform,
                          .has_mirrored = mesh.materials.has_mirrored};
    }
    return mesh;
}

std::string explain_empty_view(const SceneData& scene, const View& view) {
    const Vec3 to_model = scene.bounds.centre() - view.position;
    const double depth = dot(to_model, view.forward);
    const double pixel = view.pixel_size * (view.orthographic ? 1 : depth);
    const char* const reason =
        depth + scene.make_support_function().support_distance(view.forward) <= 0
            ? "it is behind the camera"
        : length(scene.bounds.size()) < 2 * pixel
            ? "it is so far away that it is smaller than a pixel"
            : "it is outside the image, seen edge-on, cut away, or shows "
              "only the backs of single-sided faces";
    const auto format_point = [](Vec3 v) {
        return std::format("{:.7g},{:.7g},{:.7g}", v.x, v.y, v.z);
    };
    return std::format(
        "the camera sees nothing of the model: {}. The model spans {} to {}, and the camera is at "
        "{} looking toward {}",
        reason, format_point(scene.bounds.lower), format_point(scene.bounds.upper),
        format_point(view.position), format_point(view.target));
}

}  // namespace

View view_of(const PreparedScene& scene, const RenderOptions& options) {
    validate_options(options);
    const SceneData& data = SceneData::get(scene);
    const View view =
        compute_view(data.subject.bounds ? make_box_support_function(*data.subject.bounds, data.up)
                                         : data.make_support_function(),
                     apply_landscape_camera(data, options), has_ground(data, options));
    const double size = length(data.bounds.size());
    if (size > 0 && !(length(view.position - data.bounds.centre()) <= max_camera_distance * size)) {
        throw Error(
            std::format("the camera is more than {} times the model's size ({:.7g}) away from it; "
                        "move it nearer, or use an orthographic camera",
                        max_camera_distance, size));
    }
    return view;
}

RenderReport render(const PreparedScene& scene, const RenderOptions& options, const Canvas& canvas,
                    const RenderControl& control) {
    const SceneData& data = SceneData::get(scene);
    RenderReport report{.view = view_of(scene, options)};
    Canvas target_canvas = complete_canvas(canvas, options);
    kernel::FrameParameters frame = make_frame(data, options, report.view);
    // Marched objects may be unbounded.
    if (frame.fields == nullptr) {
        frame.camera.depth_offset = approach_distant_camera(
            frame.camera,
            {data.space.to_working(data.bounds.lower), data.space.to_working(data.bounds.upper)},
            options.width, options.height);
    }
    const kernel::MeshView mesh =
        data.get_mesh_view(frame.needs_materials ? MeshDetail::normals : MeshDetail::geometry);
    frame.mesh = scene.triangles() == 0 ? nullptr : &mesh;
    if (target_canvas.id != nullptr && data.id_count > std::uint64_t{1} << 31) {
        throw Error(
            std::format("the id AOV holds 31-bit numbers, but the scene has {} triangles, counting "
                        "every instance; use the object AOV",
                        data.id_count));
    }

    // The first pass reports the progress, and the others only poll for cancellation.
    RenderControl pass_control = control;
    const auto run_pass = [&](const kernel::Integrator& integrator,
                              const kernel::FrameParameters& pass_frame, const Canvas& target) {
        RenderPass(integrator, pass_frame, target).run(pass_control, report);
        if (control.progress) {
            pass_control.progress = [&](double /*fraction*/) { return control.progress(1); };
        }
    };
    const bool is_relief = is_relief_frame(frame, options);
    if (target_canvas.pixels != nullptr &&
        (is_relief || frame.needs_materials || options.samples.value_or(1) > 1 ||
         frame.lighting.has_ground || options.edges)) {
        kernel::FrameParameters lit_frame = frame;
        const FrameLighting lighting(data, options, lit_frame,
                                     control.measure ? &report.counters : nullptr, [&] {
                                         if (control.progress && !control.progress(0)) {
                                             throw Cancelled();
                                         }
                                     });
        const Buffer<std::uint8_t> shadows =
            is_relief ? compute_relief_shadows(frame, target_canvas) : Buffer<std::uint8_t>();
        lit_frame.relief_shadows = shadows.empty() ? nullptr : shadows.data();
        run_pass(is_relief ? data.kernel.relief_integrator : data.kernel.multisample_integrator,
                 lit_frame, target_canvas);
        target_canvas.pixels = nullptr;
    }
    if (target_canvas.albedo != nullptr || target_canvas.shading_normal != nullptr) {
        const kernel::MeshView material_mesh = get_material_aov_mesh(data, options);
        kernel::FrameParameters material_frame = frame;
        material_frame.mesh = frame.mesh == nullptr ? nullptr : &material_mesh;
        material_frame.needs_materials = true;
        run_pass(data.kernel.single_sample_integrator, material_frame,
                 {.first_row = target_canvas.first_row,
                  .rows = target_canvas.rows,
                  .albedo = std::exchange(target_canvas.albedo, nullptr),
                  .shading_normal = std::exchange(target_canvas.shading_normal, nullptr)});
    }
    frame.needs_ids = target_canvas.id != nullptr || target_canvas.object != nullptr ||
                      target_canvas.triangle != nullptr;
    if (target_canvas.pixels != nullptr || target_canvas.depth != nullptr ||
        target_canvas.normal != nullptr || frame.needs_ids || target_canvas.shadow != nullptr) {
        frame.needs_materials = false;
        frame.needs_normals = target_canvas.normal != nullptr || target_canvas.shadow != nullptr ||
                              frame.fields != nullptr || frame.section.is_enabled ||
                              mesh.materials.has_single_sided;
        run_pass(data.kernel.single_sample_integrator, frame, target_canvas);
    }
    if (!report.saw_model && control.warn && target_canvas.rows == options.height) {
        control.warn(explain_empty_view(data, report.view));
    }
    return report;
}

Image render(const PreparedScene& scene, const RenderOptions& options,
             const RenderControl& control) {
    validate_options(options);
    const bool transparent = options.background && options.background->transparent;
    Image image(options.width, options.height,
                transparent ? PixelFormat::rgba8 : PixelFormat::rgb8);
    render(scene, options, canvas_of(image), control);
    return image;
}

}  // namespace sunlit
