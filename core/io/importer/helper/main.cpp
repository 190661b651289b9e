// sunlit-import FORMAT: reads a 64-bit size and that many bytes of a model from standard input, and
// writes an ImportedModel to standard output. Only the sunlit library runs it.
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <format>
#include <fstream>

#include "core/io/importer/helper/importers.hpp"

namespace {

/// A damaged count must not exhaust the machine's memory. Returns the allowance in bytes.
rlim_t limit_address_space(std::uint64_t input_size) {
    rlim_t used_pages = 0;
    std::ifstream("/proc/self/statm") >> used_pages;
    const rlim_t used = used_pages * sysconf(_SC_PAGESIZE);
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, used + (rlim_t{1} << 30) + 200 * input_size);
    setrlimit(RLIMIT_AS, &limit);
    return limit.rlim_cur - used;
}

sunlit::ImportedModel import_standard_input(const std::string& format) {
    std::uint64_t size = 0;
    if (std::fread(&size, sizeof size, 1, stdin) != 1) {
        return {.error = "the importer received no input"};
    }
    const rlim_t memory_limit = limit_address_space(size);
    try {
        std::string bytes(size, '\0');
        bytes.resize(std::fread(bytes.data(), 1, size, stdin));
        return format == "3mf" ? sunlit::import_3mf(bytes)
                               : sunlit::import_with_assimp(bytes, format);
    } catch (const std::bad_alloc&) {
        return {.error = std::format("out of memory; the importer may use {} MiB for this file",
                                     memory_limit >> 20)};
    } catch (const std::exception& error) {
        return {.error = error.what()};
    }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the parent process reports an abort.
int main(int argc, char** argv) {
    // Anything that the libraries print goes to standard error instead of into the result.
    std::FILE* const output = fdopen(dup(STDOUT_FILENO), "w");
    if (argc != 2 || output == nullptr || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        return 2;
    }
    sunlit::ImportedModel model = import_standard_input(argv[1]);
    sunlit::ModelTransfer{[&](const void* data, std::size_t size) {
        if (size != 0) {
            std::fwrite(data, 1, size, output);
        }
    }}(model);
    _exit(std::fclose(output) == 0 ? 0 : 2);
}
