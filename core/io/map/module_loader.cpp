#include "core/io/map/module_loader.hpp"

#include <dlfcn.h>

#include <format>
#include <sunlit/error.hpp>

#include "core/io/file/runtime_files.hpp"
#include "core/io/map/gdal_interface.hpp"

namespace sunlit {

const void* load_module_functions(std::string_view file_name, std::string_view requirement) {
    try {
        void* const module = dlopen(find_runtime_file(file_name).c_str(), RTLD_LAZY | RTLD_LOCAL);
        const void* const functions =
            module != nullptr ? dlsym(module, "sunlit_module_functions") : nullptr;
        if (functions == nullptr) {
            throw Error(dlerror());  // NOLINT(concurrency-mt-unsafe): glibc's is thread-local.
        }
        return functions;
    } catch (const Error& error) {
        throw Error(std::format("{}: {}", requirement, error.what()));
    }
}

const gdal::Functions& gdal::load_functions() {
    static const void* const functions = load_module_functions(
        "sunlit_gdal.so",
        "this needs GDAL; install the package sunlit-maps, or build sunlit with libgdal-dev");
    return *static_cast<const Functions*>(functions);
}

}  // namespace sunlit
