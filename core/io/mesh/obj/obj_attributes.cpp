#include "core/io/mesh/obj/obj_attributes.hpp"

#include <format>
#include <unordered_map>

#include "core/base/text.hpp"
#include "core/io/mesh/mesh_materials.hpp"
#include "core/io/mesh/text_scan.hpp"
#include "core/io/mesh/vertices.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// The triangles in [begin, end) follow a statement with this argument.
struct StatementRange {
    std::size_t begin;
    std::size_t end;
    std::string_view argument;
};

/// The ranges of the statements of one kind, without those that are empty.
std::vector<StatementRange> find_statement_ranges(std::span<const ObjStatement> statements,
                                                  ObjStatement::Kind kind,
                                                  std::size_t triangle_count) {
    std::vector<StatementRange> ranges;
    for (const ObjStatement& statement : statements) {
        if (statement.kind == kind) {
            if (!ranges.empty()) {
                ranges.back().end = statement.first_triangle;
            }
            ranges.push_back({statement.first_triangle, triangle_count, statement.argument});
        }
    }
    std::erase_if(ranges, [](const StatementRange& range) { return range.begin == range.end; });
    return ranges;
}

/// The names that exporters give to the absence of a material.
bool is_null_material(std::string_view name) {
    const std::string lower = to_lower_case(name);
    return lower.empty() || lower == "(null)" || lower == "none" || lower == "default";
}

/// Within 0.0001 radians (Abramowitz and Stegun, 4.4.45).
double approximate_acos(double cosine) {
    const double x = std::min(std::abs(cosine), 1.0);
    const double angle =
        std::sqrt(1 - x) * (1.5707288 + x * (-0.2121144 + x * (0.0742610 - 0.0187293 * x)));
    return cosine < 0 ? std::numbers::pi - angle : angle;
}

/// Adds a triangle's normal to `sum`, weighted by its angle at the vertex `apex`.
void accumulate_normal(const Mesh& mesh, const Triangle& triangle, int apex, Float3& sum) {
    const Vec3 origin = to_vec3(mesh.positions[triangle[apex]]);
    const Vec3 a = to_vec3(mesh.positions[triangle[(apex + 1) % 3]]) - origin;
    const Vec3 b = to_vec3(mesh.positions[triangle[(apex + 2) % 3]]) - origin;
    const Vec3 normal = normalize(cross(a, b));
    if (is_finite(normal)) {
        const double angle = approximate_acos(dot(a, b) / std::sqrt(dot(a, a) * dot(b, b)));
        // The back face of a two-sided surface would cancel its front face.
        const Vec3 previous = to_vec3(sum);
        const double alignment = dot(previous, normal);
        const bool is_opposite =
            alignment < 0 && alignment * alignment > 0.8 * dot(previous, previous);
        sum = to_float3(previous + normal * (is_opposite ? -angle : angle));
    }
}

/// Computes the normals from index `first` on. Each thread owns a range of them and visits the
/// triangles in order, so the sums do not depend on the thread count.
void compute_smooth_normals(std::size_t first, Mesh& mesh) {
    const Buffer<Triangle>& indices =
        mesh.normal_indices.empty() ? mesh.triangles : mesh.normal_indices;
    const std::size_t count = mesh.normals.size() - first;
    const std::size_t range_size = count / std::min(parallel::get_concurrency(), 16) + (1 << 12);
    parallel::for_chunks(count, range_size, [&](std::size_t begin, std::size_t end) {
        const std::span normals(&mesh.normals[first + begin], end - begin);
        std::ranges::fill(normals, Float3{});
        for (std::size_t triangle = 0; triangle < indices.size(); ++triangle) {
            for (int apex = 0; apex < 3; ++apex) {
                if (const std::size_t index = indices[triangle][apex] - (first + begin);
                    index < normals.size()) {
                    accumulate_normal(mesh, mesh.triangles[triangle], apex, normals[index]);
                }
            }
        }
        for (Float3& normal : normals) {
            normal = normal == Float3{} ? normal : to_float3(normalize(to_vec3(normal)));
        }
    });
}

/// Gives each pair of a vertex and a smoothing group one new normal index.
void index_smoothing_groups(std::span<const StatementRange> ranges, Mesh& mesh) {
    mesh.normal_indices.resize(mesh.triangles.size(), Triangle{no_index, no_index, no_index});
    std::unordered_map<std::string_view, std::vector<const StatementRange*>> ranges_by_group;
    for (const StatementRange& range : ranges) {
        ranges_by_group[range.argument].push_back(&range);
    }
    std::vector<std::uint32_t> vertex_normals(mesh.positions.size(), no_index);
    auto normal_count = static_cast<std::uint32_t>(mesh.normals.size());
    for (const StatementRange& first_range : ranges) {
        // The indices of earlier groups are all below this one.
        const std::uint32_t group_start = normal_count;
        for (const StatementRange* range :
             std::exchange(ranges_by_group[first_range.argument], {})) {
            for (std::size_t triangle = range->begin; triangle < range->end; ++triangle) {
                for (int apex = 0; apex < 3; ++apex) {
                    std::uint32_t& shared = vertex_normals[mesh.triangles[triangle][apex]];
                    if (std::uint32_t& index = mesh.normal_indices[triangle][apex];
                        index == no_index) {
                        index = shared =
                            shared == no_index || shared < group_start ? normal_count++ : shared;
                    }
                }
            }
        }
    }
    mesh.normals.resize(normal_count);
}

}  // namespace

void assign_obj_materials(std::span<const ObjStatement> statements, const MaterialLibrary& library,
                          ExternalResources& resources, Mesh& mesh) {
    const std::vector<StatementRange> ranges =
        find_statement_ranges(statements, ObjStatement::material, mesh.triangles.size());
    std::vector<MaterialDescription> descriptions;
    if (ranges.empty() && library.materials.size() == 1 && !mesh.triangles.empty()) {
        descriptions = {library.materials.begin()->second};
    }
    const bool expects_definitions = !library.has_missing_file && !resources.get_files().empty();
    std::unordered_map<std::string_view, std::uint32_t> indices;
    for (const StatementRange& range : ranges) {
        const auto [entry, is_new] = indices.try_emplace(range.argument, no_index);
        if (const MaterialDescription* description =
                is_new ? library.find(range.argument) : nullptr) {
            entry->second = descriptions.size();
            descriptions.push_back(*description);
        } else if (is_new && expects_definitions && !is_null_material(range.argument)) {
            resources.warn(
                std::format("the material '{}' is in no library", make_printable(range.argument)));
        }
    }
    if (!descriptions.empty() && !ranges.empty() && (indices.size() > 1 || ranges[0].begin != 0)) {
        mesh.material_indices.reserve(mesh.triangles.size());
        mesh.material_indices.resize(ranges[0].begin, no_index);
        for (const StatementRange& range : ranges) {
            mesh.material_indices.resize(range.end, indices[range.argument]);
        }
    }
    restore_inverted_opacity(descriptions);
    split_udim_materials(descriptions, mesh);
    mesh.materials = build_materials(descriptions, resources);
    for (const MaterialDescription& description : descriptions) {
        mesh.material_names.push_back(description.name);
    }
    detect_alpha_masks(mesh);
    drop_baked_colors(mesh);
    drop_unused_uvs(mesh);
}

void assign_obj_parts(std::span<const ObjStatement> statements, Mesh& mesh) {
    using PartPointer = std::shared_ptr<const Part>;
    std::map<std::pair<const Part*, std::string_view>, PartPointer> parts;
    const auto get_part = [&](const PartPointer& parent, std::string_view name) {
        PartPointer& part = parts[{parent.get(), name}];
        if (!part) {
            part = std::make_shared<const Part>(
                Part{std::string(name.empty() ? "default" : name), parent});
        }
        return part;
    };
    PartPointer object;
    for (const ObjStatement& statement : statements) {
        if ((statement.kind != ObjStatement::object && statement.kind != ObjStatement::group) ||
            statement.first_triangle == mesh.triangles.size()) {
            continue;
        }
        if (statement.kind == ObjStatement::object) {
            object = get_part(nullptr, statement.argument);
        }
        const bool is_object =
            statement.kind == ObjStatement::object ||
            (object && (statement.argument.empty() || statement.argument == object->name));
        const PartPointer part = is_object ? object : get_part(object, statement.argument);
        if (mesh.parts.empty()) {
            mesh.parts.push_back({get_part(nullptr, ""), 0});
        }
        if (mesh.parts.back().first_triangle == statement.first_triangle) {
            mesh.parts.pop_back();
        }
        if (mesh.parts.empty() || mesh.parts.back().part != part) {
            mesh.parts.push_back({part, static_cast<std::uint32_t>(statement.first_triangle)});
        }
    }
}

void apply_smoothing_groups(std::span<const ObjStatement> statements, Mesh& mesh) {
    std::vector<StatementRange> ranges =
        find_statement_ranges(statements, ObjStatement::smoothing, mesh.triangles.size());
    const auto lacks_normal = [](const Triangle& indices) {
        return std::ranges::max(indices) == no_index;
    };
    if (ranges.empty() ||
        (!mesh.normals.empty() && std::ranges::none_of(mesh.normal_indices, lacks_normal))) {
        return;
    }
    mesh.is_flat_shaded = true;
    std::erase_if(ranges, [](const StatementRange& range) {
        return range.argument == "0" || is_keyword(range.argument, "off");
    });
    if (ranges.empty()) {
        return;
    }
    std::size_t first_group_size = 0;
    for (const StatementRange& range : ranges) {
        first_group_size += range.argument == ranges[0].argument ? range.end - range.begin : 0;
    }
    const std::size_t first_normal = mesh.normals.size();
    if (first_normal == 0 && first_group_size == mesh.triangles.size()) {
        mesh.normals.resize(mesh.positions.size());
    } else {
        index_smoothing_groups(ranges, mesh);
    }
    compute_smooth_normals(first_normal, mesh);
}

}  // namespace sunlit
