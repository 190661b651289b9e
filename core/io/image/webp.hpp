// Animated WebP files.
#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <sunlit/image.hpp>
#include <vector>

namespace sunlit {

/// A looping animation. Any number of threads may add frames at once, in any order.
class WebpAnimation {
public:
    WebpAnimation(std::filesystem::path file, std::size_t frame_count, double frames_per_second);

    /// Encodes an `rgb8` or `rgba8` image. The call that adds the last missing frame writes the
    /// file. Throws Error.
    void add_frame(std::size_t index, const Image& image);

private:
    void write() const;

    std::filesystem::path file_;
    double frames_per_second_;
    std::vector<std::string> encoded_frames_;
    std::atomic<std::size_t> added_count_ = 0;
};

}  // namespace sunlit
