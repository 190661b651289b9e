// Prefiltered textures.
#pragma once

#include <span>
#include <sunlit/material.hpp>
#include <vector>

#include "core/abi/material_view.hpp"

namespace sunlit {

/// A texture and its copies at half, quarter and ever smaller size.
class Mipmap {
public:
    /// `texture` must outlive it.
    Mipmap(const Texture& texture, kernel::TextureEncoding encoding);

    [[nodiscard]] std::span<const kernel::MipLevel> get_levels() const { return levels_; }
    /// The texture's lowest value in `channel`, from 0 to 1.
    [[nodiscard]] float get_minimum(int channel) const { return minimum_[channel] / 255.0f; }

private:
    std::vector<Buffer<Rgba8>> reduced_texels_;
    std::vector<kernel::MipLevel> levels_;
    Rgba8 minimum_{255, 255, 255, 255};
};

}  // namespace sunlit
