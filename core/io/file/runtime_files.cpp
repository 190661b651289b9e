#include "core/io/file/runtime_files.hpp"

#include <dlfcn.h>
#include <link.h>

#include <format>
#include <sunlit/error.hpp>
#include <vector>

#include "core/base/text.hpp"

namespace sunlit {
namespace {

/// The directory of the executable or shared library that contains this code.
std::filesystem::path get_binary_directory() {
    static const char anchor = 0;
    Dl_info symbol{};
    link_map* binary = nullptr;
    dladdr1(&anchor, &symbol, reinterpret_cast<void**>(&binary), RTLD_DL_LINKMAP);
    // The dynamic linker records no name for the main executable.
    const bool is_library = binary != nullptr && binary->l_name[0] != '\0';
    std::error_code error;
    return std::filesystem::canonical(is_library ? binary->l_name : "/proc/self/exe", error)
        .parent_path();
}

}  // namespace

std::filesystem::path find_runtime_file(std::string_view file_name) {
    const std::filesystem::path binary_directory = get_binary_directory();
    std::vector<std::string> searched;
    for (const char* const relative_directory : {SUNLIT_RUNTIME_DIRECTORIES}) {
        const std::filesystem::path directory =
            (binary_directory / relative_directory).lexically_normal();
        if (std::error_code error; std::filesystem::is_regular_file(directory / file_name, error)) {
            return directory / file_name;
        }
        searched.push_back(directory);
    }
    throw Error(std::format("{} is not installed (searched {})", file_name, join(searched, ", ")));
}

}  // namespace sunlit
