// Gaussian splats in PLY files, approximated by opaque points.
#pragma once

#include "core/io/mesh/mesh_chunks.hpp"
#include "core/io/mesh/ply/ply_header.hpp"
#include "core/io/mesh/readers.hpp"

namespace sunlit::ply {

struct Splat {
    /// From 0 to 1.
    double opacity = 1;
    /// The logarithms of the standard deviations along the splat's axes.
    Vec3 log_scale;
    /// A quaternion (w, x, y, z) of any length.
    std::array<double, 4> rotation{1, 0, 0, 0};
};

/// Appends the radius and the normal of a splat to `points`. The normal is zero unless it is flat.
void add_splat_shape(const Splat& splat, MeshChunk& points);

/// The spherical harmonics of a splat may give a color outside 0 to 1.
inline float clamp_splat_channel(double value) { return float(std::clamp(value, 0.0, 1.0)); }

/// Whether the file is in the PlayCanvas format, which quantizes splats within chunks.
bool has_compressed_splats(const Header& header);
Mesh read_compressed_splats(const InputFile& source, const Header& header);

}  // namespace sunlit::ply
