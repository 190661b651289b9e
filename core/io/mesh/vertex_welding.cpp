#include "core/io/mesh/vertex_welding.hpp"

#include <bit>
#include <cstring>
#include <span>

#include "core/io/mesh/parallel_read.hpp"

namespace sunlit {
namespace {

struct WeldBlock {
    Buffer<Float3> vertices;
    std::span<std::uint32_t> indices;
    std::size_t distinct_count = 0;
    /// The index in the mesh of the block's first vertex.
    std::size_t first_vertex = 0;
};

/// Moves the distinct vertices to the front of the block, and writes indices relative to it.
void weld_block(WeldBlock& block) {
    constexpr std::uint16_t empty_slot = 0xffff;
    static_assert(3 * weld_block_triangles < empty_slot);
    std::vector<std::uint16_t> table(1 << 16, empty_slot);
    Float3* const vertices = block.vertices.data();
    std::uint16_t count = 0;
    for (std::size_t i = 0; i < block.indices.size(); ++i) {
        const auto bits = std::bit_cast<std::array<std::uint32_t, 3>>(vertices[i]);
        const std::uint64_t hash = bits[0] * 0x9e3779b97f4a7c15 + bits[1] * 0xc2b2ae3d27d4eb4f +
                                   bits[2] * 0xd6e8feb86659fd93;
        auto slot = static_cast<std::uint16_t>(hash >> 48);
        while (
            table[slot] != empty_slot &&
            // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the hash is of the bits too.
            std::memcmp(vertices[table[slot]].data(), bits.data(), sizeof bits) != 0) {
            ++slot;
        }
        if (table[slot] == empty_slot) {
            vertices[count] = vertices[i];
            table[slot] = count++;
        }
        block.indices[i] = table[slot];
    }
    block.distinct_count = count;
}

}  // namespace

void append_welded_triangles(std::size_t triangle_count, const VertexBlockReader& read,
                             Mesh& mesh) {
    const std::size_t first_triangle = mesh.triangles.size();
    mesh.triangles.resize(first_triangle + triangle_count);
    // A block's offset in `positions` depends on the blocks before it, so they go in batches.
    std::vector<WeldBlock> blocks(4 * parallel::get_concurrency());
    for (std::size_t start = 0; start < triangle_count;
         start += blocks.size() * weld_block_triangles) {
        blocks.resize(std::min(
            blocks.size(), parallel::chunk_count(triangle_count - start, weld_block_triangles)));
        for_each_chunk(blocks.size(), [&](std::size_t index, auto&) {
            const std::size_t first = start + index * weld_block_triangles;
            const std::size_t count = std::min(weld_block_triangles, triangle_count - first);
            WeldBlock& block = blocks[index];
            block.vertices.resize(3 * count);
            block.indices = {
                reinterpret_cast<std::uint32_t*>(&mesh.triangles[first_triangle + first]),
                3 * count};
            read(first, count, block.vertices.data());
            weld_block(block);
        });
        for (WeldBlock& block : blocks) {
            block.first_vertex = mesh.positions.size();
            mesh.positions.resize(block.first_vertex + block.distinct_count);
        }
        parallel::for_each(blocks.size(), [&](std::size_t block_index) {
            const WeldBlock& block = blocks[block_index];
            std::copy_n(block.vertices.data(), block.distinct_count,
                        &mesh.positions[block.first_vertex]);
            for (std::uint32_t& index : block.indices) {
                index += block.first_vertex;
            }
        });
    }
}

}  // namespace sunlit
