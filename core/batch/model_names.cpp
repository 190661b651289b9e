#include "core/batch/model_names.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/text.hpp"
#include "core/io/file/decompress.hpp"

namespace sunlit::batch {
namespace {

namespace fs = std::filesystem;

/// Ever longer names. For parts/gear.stl: gear, gear_stl, parts_gear, parts_gear_stl and so on up
/// to the root. A relative path grows by directories, not by underscores.
std::vector<std::string> list_candidate_names(const ModelFile& model, NameKind kind) {
    const fs::path stem = get_decompressed_name(model.file).stem();
    std::string suffix = model.file.filename().string().substr(stem.string().size());
    std::ranges::replace(suffix, '.', '_');
    const std::size_t min_depth =
        kind == NameKind::path ? std::ranges::distance(model.relative_path) : 1;

    std::vector<std::string> names;
    std::string name = stem;
    fs::path directory = fs::absolute(model.file).lexically_normal().parent_path();
    for (std::size_t depth = 1;; ++depth, directory = directory.parent_path()) {
        if (depth >= min_depth) {
            names.append_range(std::array{name, name + suffix});
        }
        if (!directory.has_filename()) {
            return names;
        }
        name.insert(0, directory.filename().string() + (kind == NameKind::path ? '/' : '_'));
    }
}

/// When the file appeared in this file system. Unlike its modification time, copying and unpacking
/// do not carry that over.
std::pair<std::int64_t, std::uint32_t> get_birth_time(const fs::path& file) {
    struct statx status{};
    statx(AT_FDCWD, file.c_str(), 0, STATX_BTIME | STATX_CTIME, &status);
    const statx_timestamp time =
        (status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime : status.stx_ctime;
    return {time.tv_sec, time.tv_nsec};
}

}  // namespace

std::vector<std::string> assign_model_names(
    const std::vector<ModelFile>& models, NameKind kind,
    const std::function<bool(const std::string&)>& has_output) {
    struct Claim {
        int file_count = 0;
        std::size_t oldest_index = 0;
    };
    std::vector<std::vector<std::string>> candidates;
    std::vector<std::pair<std::int64_t, std::uint32_t>> birth_times;
    std::map<std::string, Claim> claims;
    for (const ModelFile& model : models) {
        birth_times.push_back(get_birth_time(model.file));
        for (const std::string& name : candidates.emplace_back(list_candidate_names(model, kind))) {
            Claim& claim = claims[to_lower_case(name)];
            if (claim.file_count++ == 0 || birth_times.back() < birth_times[claim.oldest_index]) {
                claim.oldest_index = birth_times.size() - 1;
            }
        }
    }

    std::vector<std::string> names;
    for (std::size_t index = 0; index < models.size(); ++index) {
        const auto is_available = [&](const std::string& name) {
            const Claim& claim = claims[to_lower_case(name)];
            return claim.file_count == 1 || (claim.oldest_index == index && has_output(name));
        };
        const auto available = std::ranges::find_if(candidates[index], is_available);
        std::string name = available != candidates[index].end() ? *available : "";
        // Paths that differ only in case are numbered.
        for (int number = 1; name.empty(); ++number) {
            const std::string numbered = candidates[index][0] + '_' + std::to_string(number);
            name = claims.try_emplace(to_lower_case(numbered)).second ? numbered : "";
        }
        names.push_back(name);
    }
    return names;
}

}  // namespace sunlit::batch
