// Vertex processing that all readers share.
#pragma once

#include <functional>
#include <sunlit/error.hpp>
#include <sunlit/mesh.hpp>

#include "core/io/file/input_file.hpp"

namespace sunlit {

/// The point to store positions relative to, from a sample of them. It is zero on each axis where
/// the model is near the origin relative to its size, so that most models keep their exact
/// coordinates.
Vec3 choose_origin(std::size_t count, const std::function<Vec3(std::size_t)>& position);

/// A value from 0 to 1 as a byte; NaN gives 0.
inline std::uint8_t to_color_byte(float value) {
    return static_cast<std::uint8_t>(std::lrint(value > 0 ? std::min(value, 1.0f) * 255 : 0));
}

/// The value of white, for colors whose type does not define it: 1, or that of 8, 10, 12 or 16
/// bits.
inline float infer_color_scale(float max_channel) {
    for (const float scale : {1, 255, 1023, 4095}) {
        if (max_channel < scale + (scale == 1 ? 1 : 2)) {
            return scale;
        }
    }
    return 65535;
}

/// Throws Error if `count` is more than `max_primitives`.
void check_count(const InputFile& source, std::uint64_t count, std::string_view element_name);

/// Photogrammetry programs bake a texture into vertex colors as well, and the two would multiply.
/// Drops the colors if every material has a texture.
void drop_baked_colors(Mesh& mesh);

/// The number of positions that are NaN or infinite.
std::size_t count_invalid_vertices(const Mesh& mesh);

/// Rejects a model with no usable vertex, and warns of one with some that are not finite.
void report_invalid_vertices(const InputFile& source, std::size_t invalid_count,
                             std::size_t vertex_count, const WarningHandler& warn);

/// Names the one mesh of a file, drops colors that are all black and invalid returns, and reports
/// invalid vertices.
void finish_mesh(Mesh& mesh, const InputFile& source, const WarningHandler& warn);

}  // namespace sunlit
