#include "core/io/mesh/obj/obj_truncation.hpp"

#include <atomic>
#include <format>
#include <iterator>
#include <sstream>

#include "core/io/mesh/text_chunks.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

std::size_t count_unused_vertices(const Mesh& mesh) {
    std::vector<std::atomic<bool>> used(mesh.positions.size());
    parallel::for_chunks(mesh.triangles.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            for (const std::uint32_t vertex : mesh.triangles[i]) {
                used[vertex].store(true, std::memory_order_relaxed);
            }
        }
    });
    return std::count(used.begin(), used.end(), false);
}

/// The words after the last line end.
std::vector<std::string> read_unterminated_line(const InputFile& source) {
    const std::uint64_t end = find_text_end(source);
    const std::uint64_t size = std::min<std::uint64_t>(end, 1024);
    const std::string tail = source.excerpt(end - size, size);
    std::istringstream line(tail.substr(tail.find_last_of("\r\n") + 1));
    return {std::istream_iterator<std::string>(line), {}};
}

}  // namespace

void check_obj_truncation(const InputFile& source, const Mesh& mesh, const WarningHandler& warn) {
    const std::vector<std::string> words = read_unterminated_line(source);
    if (words.empty() || words[0].starts_with('#')) {
        return;
    }
    const std::size_t unused_count = count_unused_vertices(mesh);
    if (unused_count < std::max<std::size_t>(32, mesh.positions.size() / 100)) {
        return;
    }
    const std::string evidence =
        std::format("it stops within a line, and no face uses {} of its {} vertices", unused_count,
                    mesh.positions.size());
    const auto is_longer = [&](const std::string& word) {
        return word.size() > words.back().size();
    };
    if (words[0] == "f" && words.size() > 2 &&
        std::all_of(words.begin() + 1, words.end() - 1, is_longer)) {
        throw Error(source.message_at_line(
            source.size(),
            "the file seems truncated: " + evidence + "; if it is complete, end its last line"));
    }
    warn(source.message("the file may be truncated: " + evidence));
}

}  // namespace sunlit
