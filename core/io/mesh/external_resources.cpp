#include "core/io/mesh/external_resources.hpp"

#include <algorithm>
#include <format>

#include "core/base/text.hpp"
#include "core/io/image/decode.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_path_length = 1024;

/// The path as written, then without its first directories, then in the usual texture directories.
std::vector<fs::path> list_candidate_paths(std::string name) {
    std::replace(name.begin(), name.end(), '\\', '/');
    std::erase(name, '"');
    std::vector<fs::path> candidates{name};
    for (std::size_t slash = 0; (slash = name.find('/', slash)) != std::string::npos;) {
        if (name[++slash] != '/') {
            candidates.emplace_back(name.substr(slash));
        }
    }
    const fs::path file_name = candidates.back();
    candidates.push_back("textures" / file_name);
    candidates.push_back("../textures" / file_name);
    return candidates;
}

std::shared_ptr<const Texture> decode_request(const ImageRequest& image) {
    return image.bytes ? std::make_shared<const Texture>(decode_image(*image.bytes, image.name))
                       : load_shared_texture(image.name);
}

}  // namespace

std::string_view remove_trailing_comment(std::string_view text) {
    return trim_whitespace(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
}

std::optional<fs::path> ExternalResources::find_ignoring_case(Path directory,
                                                              const Path& relative) {
    std::error_code error;
    for (const Path& component : relative) {
        if (fs::exists(directory / component, error)) {
            directory /= component;
            continue;
        }
        const auto [listing, is_new] = listings_.try_emplace(directory);
        if (is_new) {
            for (fs::directory_iterator entry(directory.empty() ? "." : directory, error), end;
                 entry != end; entry.increment(error)) {
                const Path name = entry->path().filename();
                listing->second.emplace(to_lower_case(name.string()), name);
            }
        }
        const auto match = listing->second.find(to_lower_case(component.string()));
        if (match == listing->second.end()) {
            return std::nullopt;
        }
        directory /= match->second;
    }
    return fs::is_regular_file(directory, error) ? std::optional(directory) : std::nullopt;
}

std::optional<fs::path> ExternalResources::find(std::string_view name, const Path& directory) {
    if (name.size() > max_path_length) {
        return std::nullopt;
    }
    const Path model_directory = model_.path().parent_path();
    for (const Path& candidate : list_candidate_paths(std::string(name))) {
        std::optional<Path> file =
            find_ignoring_case(directory.empty() ? model_directory : directory, candidate);
        if (!file && !directory.empty()) {
            file = find_ignoring_case(model_directory, candidate);
        }
        if (file) {
            record_file(*file);
            return file;
        }
    }
    const std::string_view bare_name = remove_trailing_comment(name);
    return bare_name.size() < name.size() ? find(bare_name, directory) : std::nullopt;
}

std::optional<fs::path> ExternalResources::find_image(const ImageRequest& image) {
    std::optional<Path> file = find(image.name, image.directory);
    if (!file) {
        record_file((image.directory.empty() ? model_.path().parent_path() : image.directory) /
                    image.name);
    }
    return file;
}

std::vector<std::shared_ptr<const Texture>> ExternalResources::load_textures(
    const std::vector<ImageRequest>& images) {
    struct Job {
        ImageRequest image;
        std::vector<std::size_t> request_indices;
        std::shared_ptr<const Texture> texture;
        std::string failure;
    };
    std::vector<Job> jobs;
    std::map<std::string, std::size_t> job_indices;
    for (std::size_t i = 0; i < images.size(); ++i) {
        ImageRequest image = images[i];
        const std::optional<Path> file = image.bytes ? std::nullopt : find_image(image);
        const bool missing = !image.bytes && !file;
        image.name = file ? file->string() : make_printable(image.name, 200);
        const auto [entry, is_new] = job_indices.try_emplace(image.name, jobs.size());
        if (is_new) {
            jobs.push_back({.image = image, .failure = missing ? image.name + ": not found" : ""});
        }
        jobs[entry->second].request_indices.push_back(i);
    }
    parallel::for_each(jobs.size(), [&](std::size_t i) {
        try {
            if (jobs[i].failure.empty()) {
                jobs[i].texture = decode_request(jobs[i].image);
            }
        } catch (const Error& error) {
            jobs[i].failure = error.what();
        }
    });
    std::vector<std::shared_ptr<const Texture>> textures(images.size());
    for (const Job& job : jobs) {
        if (!job.texture) {
            warn(std::format("drawn without the texture {}", job.failure));
        }
        for (const std::size_t request_index : job.request_indices) {
            textures[request_index] = job.texture;
        }
    }
    return textures;
}

void ExternalResources::record_file(const Path& file) {
    if (recorded_files_.insert(file).second) {
        files_.push_back(file);
    }
}

void ExternalResources::warn(std::string_view text) {
    constexpr int max_warning_count = 8;
    if (warning_count_ <= max_warning_count) {
        warn_(model_.message(++warning_count_ > max_warning_count ? "further warnings are left out"
                                                                  : text));
    }
}

}  // namespace sunlit
