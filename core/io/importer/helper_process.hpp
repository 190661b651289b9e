// Running the sunlit-import helper process.
#pragma once

#include <chrono>

#include "core/io/importer/imported_model.hpp"

namespace sunlit {

/// Runs `program format`, sends it the bytes of `source`, and receives the model. Throws Error if
/// the program reports an error, crashes, or uses more than `cpu_timeout` of processor time.
ImportedModel run_import_helper(const std::filesystem::path& program, std::string format,
                                const InputFile& source, std::chrono::seconds cpu_timeout);

}  // namespace sunlit
