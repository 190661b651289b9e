#include "core/batch/image_comparison.hpp"

#include <format>
#include <sunlit/difference.hpp>

namespace sunlit::batch {

std::optional<std::string> compare_with_reference(const Image& image, const Image& reference,
                                                  const PlannedFrame& frame,
                                                  const BatchOptions& options) {
    const std::string prefix =
        std::format("{} differs from {}", frame.output.string(), frame.reference.string());
    if (reference.width != image.width || reference.height != image.height) {
        return std::format("{}: it is {}x{}, not {}x{}", prefix, image.width, image.height,
                           reference.width, reference.height);
    }
    const Difference result = difference(image, reference, options.tolerance_levels);
    const double percent = 100.0 * result.pixels / image.width / image.height;
    if (percent <= options.tolerance_percent) {
        return std::nullopt;
    }
    save(result.image, frame.difference);
    return std::format("{} in {} pixels ({:.3g}%), by up to {} of 255; see {}", prefix,
                       result.pixels, percent, result.largest, frame.difference.string());
}

}  // namespace sunlit::batch
