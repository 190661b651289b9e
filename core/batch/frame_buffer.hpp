// The memory of one frame: its image and its AOVs.
#pragma once

#include <span>
#include <sunlit/batch.hpp>
#include <sunlit/render.hpp>
#include <vector>

#include "core/scene/options/configuration.hpp"
#include "core/scene/parts/part_index.hpp"

namespace sunlit::batch {

/// A band of an image. A `row_count` of 0 means all rows.
struct RowRange {
    int first_row = 0;
    int row_count = 0;
};

/// Throws Error if the frame's format cannot hold the image, or the machine's memory the frame.
void validate_frame(const PlannedFrame& frame, const std::vector<AovRequest>& aovs,
                    const RenderOptions& options);

bool needs_part_index(const std::vector<AovRequest>& aovs);

class FrameBuffer {
public:
    FrameBuffer(const PlannedFrame& frame, const std::vector<AovRequest>& aovs,
                const RenderOptions& options, RowRange rows);

    /// Renders the image and the layers. `part_index` may be null unless `needs_part_index`.
    View render(const PreparedScene& scene, const RenderOptions& options,
                const PartIndex* part_index, const RenderControl& control);

    [[nodiscard]] const Image& get_image() const { return image_; }
    [[nodiscard]] const std::vector<Layer>& get_layers() const { return layers_; }

    /// The bytes of the image and of each layer in these rows of the whole image.
    [[nodiscard]] std::vector<std::span<std::uint8_t>> get_planes(RowRange rows);

private:
    int first_row_;
    Image image_;
    std::vector<Layer> layers_;
};

}  // namespace sunlit::batch
