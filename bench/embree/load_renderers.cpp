#include <dlfcn.h>

#include <sstream>

#include "bench/embree/reference_renderer.hpp"

namespace sunlit::bench {

std::vector<ReferenceRenderer> load_reference_renderers() {
    std::vector<ReferenceRenderer> references;
    std::istringstream modules(SUNLIT_REFERENCE_MODULES);
    for (std::string path; std::getline(modules, path, '|');) {
        void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
        void* const entry = module == nullptr ? nullptr : dlsym(module, "sunlit_describe_renderer");
        if (entry == nullptr) {
            throw Error(dlerror());
        }
        reinterpret_cast<void (*)(ReferenceRenderer&)>(entry)(references.emplace_back());
    }
    return references;
}

}  // namespace sunlit::bench
