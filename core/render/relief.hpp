// Recognizing the frames that the relief integrator can draw.
#pragma once

#include <sunlit/buffer.hpp>
#include <sunlit/image.hpp>
#include <sunlit/options.hpp>

#include "core/abi/frame_parameters.hpp"

namespace sunlit {

/// Whether the scene is one height map, each pixel is one of its samples seen from above, and
/// `options` asks for one sample a pixel and for nothing that needs rays.
bool is_relief_frame(const kernel::FrameParameters& frame, const RenderOptions& options);

/// For `FrameParameters::relief_shadows`; empty if the frame shows no shadows.
Buffer<std::uint8_t> compute_relief_shadows(const kernel::FrameParameters& frame,
                                            const Canvas& canvas);

}  // namespace sunlit
