// A libFuzzer target for the MTL parser. For any input, it throws Error or yields valid materials.
#include <sunlit/scene.hpp>

#include "core/io/mesh/obj/mtl.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const sunlit::InputFile source("absent/model", sunlit::Buffer<char>(data, data + size));
    sunlit::ExternalResources resources(source);
    sunlit::MaterialLibrary library;
    try {
        sunlit::parse_mtl(source, resources, library);
    } catch (const sunlit::Error&) {
        return 0;
    }
    sunlit::Mesh mesh;
    for (const auto& [name, description] : library.materials) {
        mesh.materials.push_back(description.material);
    }
    sunlit::summarize(sunlit::scene_of(std::move(mesh)));
    return 0;
}
