// Turntables and sun sweeps: how many frames a model has, and what differs between them.
#pragma once

#include <array>

#include "core/scene/options/configuration.hpp"

namespace sunlit::batch {

bool is_animation(const Configuration& configuration);
int count_frames(const Configuration& configuration);

/// The first and the last frame to render. Throws Error if the options contradict each other.
std::array<int, 2> get_frame_range(const Configuration& configuration);

RenderOptions make_frame_options(const Configuration& configuration, int frame_index);

}  // namespace sunlit::batch
