// A libFuzzer target for the reader that SUNLIT_READER names. Whatever the bytes, the reader throws
// Error or returns a valid scene, and the size of its chunks makes no difference.
#include <cstdlib>

#include "core/io/las/las_reader.hpp"
#include "core/io/mesh/readers.hpp"
#include "parallel/pool.hpp"

namespace {

std::optional<sunlit::Summary> read(const sunlit::InputFile& source, std::size_t chunk_bytes) {
    sunlit::Scene scene;
    try {
        scene = sunlit::SUNLIT_READER(source, {.chunk_bytes = chunk_bytes});
    } catch (const sunlit::Error&) {
        return std::nullopt;
    }
    return sunlit::summarize(scene);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const sunlit::InputFile source("absent/model", sunlit::Buffer<char>(data, data + size));
    sunlit::parallel::with_threads(1, [&] {
        const std::optional<sunlit::Summary> single_chunk = read(source, size + 1);
        const std::optional<sunlit::Summary> chunked = read(source, 1 + size / 5);
        if (single_chunk.has_value() != chunked.has_value() ||
            (single_chunk && (single_chunk->triangles != chunked->triangles ||
                              single_chunk->points != chunked->points))) {
            std::abort();
        }
    });
    return 0;
}
