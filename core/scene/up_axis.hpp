// Inferring the up axis from a scene's geometry.
#pragma once

#include <optional>
#include <string_view>
#include <sunlit/scene.hpp>

namespace sunlit {

struct UpAxisEvidence {
    Up up;
    /// Completes the sentence "Z is up, since ...".
    std::string_view reason;
};

/// Nothing if the evidence is weak or mixed. The scene must be valid.
std::optional<UpAxisEvidence> detect_up_axis(const Scene& scene);

}  // namespace sunlit
