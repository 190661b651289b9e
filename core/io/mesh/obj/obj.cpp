// Wavefront OBJ.
#include <ranges>

#include "core/io/mesh/obj/exporter_hint.hpp"
#include "core/io/mesh/obj/obj_attributes.hpp"
#include "core/io/mesh/obj/obj_scan.hpp"
#include "core/io/mesh/obj/obj_truncation.hpp"
#include "core/io/mesh/parallel_read.hpp"
#include "core/io/mesh/readers.hpp"
#include "core/io/mesh/scene_assembly.hpp"
#include "core/io/mesh/vertices.hpp"

namespace sunlit {
namespace {

void report_skipped_line(const InputFile& source, const std::vector<ObjChunkMetadata>& metadata,
                         bool has_vertices, const WarningHandler& warn) {
    for (const ObjChunkMetadata& chunk_metadata : metadata) {
        if (chunk_metadata.skipped) {
            const std::string message = source.message_at_line(chunk_metadata.skipped->offset,
                                                               chunk_metadata.skipped->reason);
            if (!has_vertices) {
                throw Error(message + ", and the file has no vertices");
            }
            warn(message + " (such lines are skipped)");
            return;
        }
    }
}

/// Releases attributes that no face indexes, except the normals of a point cloud.
void drop_unindexed_attributes(const MeshChunks& mesh_chunks, Mesh& mesh) {
    const bool has_point_normals =
        mesh.triangles.empty() && mesh.normals.size() == mesh.positions.size();
    if (!mesh_chunks.has_normal_indices() && !has_point_normals) {
        mesh.normals = Buffer<Float3>();
    }
    if (!mesh_chunks.has_uv_indices()) {
        mesh.uvs = Buffer<Float2>();
    }
}

/// The metadata of the entire file, with absolute triangle indices.
ObjChunkMetadata merge_metadata(std::vector<ObjChunkMetadata> chunks,
                                const MeshChunks& mesh_chunks) {
    ObjChunkMetadata merged;
    for (std::size_t index = 0; index < chunks.size(); ++index) {
        ObjChunkMetadata chunk = std::move(chunks[index]);
        for (ObjStatement& statement : chunk.statements) {
            statement.first_triangle += mesh_chunks.get_preceding_counts(index).triangles;
            merged.statements.push_back(std::move(statement));
        }
        merged.libraries.append_range(chunk.libraries);
        merged.vertex_colors.append_range(chunk.vertex_colors);
        merged.has_lines |= chunk.has_lines;
        merged.has_points |= chunk.has_points;
    }
    return merged;
}

}  // namespace

Scene read_obj(const InputFile& source, const ReadOptions& options) {
    const TextChunks chunks(source, 0, options.chunk_bytes);
    std::vector<ObjChunkMetadata> metadata(chunks.count());
    MeshChunks mesh_chunks(source, chunks.count(),
                           [&](std::size_t index, Buffer<char>& scratch, MeshChunk& mesh_chunk) {
                               chunks.visit(index, scratch, [&](const TextChunk& chunk) {
                                   scan_obj(chunk, mesh_chunk, metadata[index]);
                               });
                           });
    report_skipped_line(source, metadata, mesh_chunks.get_total_counts().positions != 0,
                        options.warn);
    Mesh mesh = mesh_chunks.join([&](std::size_t index) {
        Buffer<char> scratch;
        MeshChunk mesh_chunk;
        const ObjIndexRange range{mesh_chunks.get_preceding_counts(index),
                                  mesh_chunks.get_total_counts()};
        chunks.visit(index, scratch, [&](const TextChunk& chunk) {
            scan_obj(chunk, mesh_chunk, metadata[index], &range);
        });
    });
    check_obj_truncation(source, mesh, options.warn);
    drop_unindexed_attributes(mesh_chunks, mesh);
    const ObjChunkMetadata merged = merge_metadata(std::move(metadata), mesh_chunks);
    if (mesh.triangles.empty() && merged.has_lines && !merged.has_points) {
        reject_line_model(source);
    }
    if (mesh.colors.empty() && merged.vertex_colors.size() == mesh.positions.size()) {
        mesh.colors.assign_range(merged.vertex_colors);
    }
    finish_mesh(mesh, source, options.warn);
    ExternalResources resources(source, options.warn);
    assign_obj_materials(merged.statements,
                         read_material_libraries(source, merged.libraries, resources), resources,
                         mesh);
    assign_obj_parts(merged.statements, mesh);
    apply_smoothing_groups(merged.statements, mesh);
    Scene scene = scene_of(std::move(mesh));
    scene.up_hint = find_exporter_up_axis(source);
    scene.sources = resources.get_files();
    return scene;
}

std::vector<std::filesystem::path> list_obj_dependencies(const InputFile& source) {
    const TextChunks chunks(source, 0, ReadOptions().chunk_bytes);
    std::vector<std::vector<std::string>> libraries(chunks.count());
    for_each_chunk(chunks.count(), [&](std::size_t index, Buffer<char>& scratch) {
        chunks.visit(index, scratch,
                     [&](const TextChunk& chunk) { libraries[index] = find_mtllib_lines(chunk); });
    });
    ExternalResources resources(source);
    const MaterialLibrary library = read_material_libraries(
        source, libraries | std::views::join | std::ranges::to<std::vector>(), resources);
    for (const auto& [name, description] : library.materials) {
        for (const auto& [slot, reference] : description.textures) {
            resources.find_image(reference.image);
        }
    }
    return resources.get_files();
}

}  // namespace sunlit
