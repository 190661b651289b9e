#include "core/io/mesh/gltf/primitive.hpp"

#include <format>
#include <numeric>
#include <span>

#include "core/io/mesh/gltf/draco.hpp"
#include "core/io/mesh/polygons.hpp"
#include "core/io/mesh/vertices.hpp"
#include "parallel/pool.hpp"

namespace sunlit::gltf {
namespace {

/// Long enough that two threads seldom fill the same huge page.
constexpr std::size_t vertices_per_task = 1 << 19;

constexpr std::size_t points_mode = 0;
constexpr std::size_t triangles_mode = 4;
constexpr std::size_t triangle_fan_mode = 6;

std::size_t get_primitive_mode(const Json& primitive) {
    const std::size_t mode = primitive["mode"].find_integer().value_or(triangles_mode);
    if (mode > triangle_fan_mode) {
        throw JsonError{std::format("not valid glTF: mode = {} is outside [0, 6]", mode)};
    }
    return mode;
}

class PrimitiveReader {
public:
    PrimitiveReader(Document& document, const Json& primitive, const std::string& name)
        : document_(document),
          primitive_(primitive),
          mode_(get_primitive_mode(primitive)),
          mesh_{.name = document.get_source().message(name)} {
        const Json& draco = primitive["extensions"]["KHR_draco_mesh_compression"];
        if (!draco.is_null()) {
            draco_ = decode_draco(document, primitive, draco);
        }
    }

    Mesh read(const PrimitiveMaterial* material, const Pose& pose) {
        const std::optional<Array> positions = find_attribute("POSITION", 3);
        if (!positions || is_line_primitive(primitive_)) {
            return {};
        }
        element_count_ = positions->count;
        check_count(document_.get_source(), element_count_, "vertices");
        read_topology();
        read_vectors(*positions, mesh_.positions);
        if (const std::optional<Array> normals = find_attribute("NORMAL", 3)) {
            read_vectors(*normals, mesh_.normals);
        }
        mesh_.is_flat_shaded = mesh_.normals.empty();
        read_colors();
        if (material != nullptr) {
            mesh_.materials = {material->material};
            mesh_.material_names = {material->name};
            for (std::size_t i = 0; i < material->uv_sets.size(); ++i) {
                read_uvs(material->uv_sets[i], i == 0 ? mesh_.uvs : mesh_.secondary_uvs);
            }
        }
        apply_morph_targets(pose.weights);
        apply_skin(pose.joints);
        return std::move(mesh_);
    }

private:
    [[noreturn]] void fail(std::string_view cause) const {
        throw Error(std::format("{}: {}", mesh_.name, cause));
    }

    Array check_array(const Array& array, std::string_view name, std::size_t components) const {
        if (array.count < element_count_ || array.components < components) {
            fail(std::format("{} has {} elements of {} numbers; it needs {} of {}", name,
                             array.count, array.components, element_count_, components));
        }
        return array;
    }

    std::optional<Array> find_attribute(const std::string& name, std::size_t components) {
        if (const auto found = draco_.arrays.find(name); found != draco_.arrays.end()) {
            return check_array(found->second, name, components);
        }
        if (const std::optional<std::size_t> index =
                primitive_["attributes"][name].find_integer()) {
            return check_array(document_.get_accessor(*index, components), name, components);
        }
        return std::nullopt;
    }

    [[nodiscard]] Array get_index_array() {
        if (const auto found = draco_.arrays.find("indices"); found != draco_.arrays.end()) {
            return found->second;
        }
        const std::optional<std::size_t> index = primitive_["indices"].find_integer();
        if (!index || draco_.storage) {
            return {.count = element_count_};
        }
        const Array array = document_.get_accessor(*index, 1);
        if (array.column.type == Scalar::f32) {
            fail("the indices are not integers");
        }
        return array;
    }

    /// An array without data stands for 0, 1, 2 and so on. Throws Error for an index out of range.
    void copy_indices(const Array& array, std::span<std::uint32_t> out) const {
        parallel::for_chunks(
            out.size(), 3 * vertices_per_task, [&](std::size_t begin, std::size_t end) {
                std::uint32_t* const output = &out[begin];
                if (array.components == 0) {
                    std::iota(output, output + (end - begin), begin);
                    return;
                }
                Column column = array.column;
                column.first += begin * column.stride;
                std::uint32_t max_index = 0;
                column.for_each(end - begin, [&](std::size_t i, auto index) {
                    // A negative index becomes a large one, which is rejected.
                    // NOLINTNEXTLINE(bugprone-signed-char-misuse)
                    output[i] = static_cast<std::uint32_t>(index);
                    max_index = std::max(max_index, output[i]);
                });
                if (max_index >= element_count_) {
                    fail(std::format("index {} is out of range: there are {} vertices", max_index,
                                     element_count_));
                }
            });
    }

    std::span<std::uint32_t> get_flat_indices() {
        return {reinterpret_cast<std::uint32_t*>(mesh_.triangles.data()),
                3 * mesh_.triangles.size()};
    }

    /// Makes the triangles, and chooses the vertices.
    void read_topology() {
        const Array array = get_index_array();
        const bool is_list = mode_ == triangles_mode || (draco_.storage && mode_ != points_mode);
        check_count(document_.get_source(), array.count / (is_list ? 3 : 1), "triangles");
        Buffer<std::uint32_t> indices(is_list ? 0 : array.count);
        mesh_.triangles.resize(is_list ? array.count / 3 : 0);
        copy_indices(array, is_list ? get_flat_indices() : indices);
        if (mode_ == points_mode) {
            selected_elements_ = std::move(indices);
            vertex_count_ = selected_elements_.size();
            return;
        }
        if (mode_ == triangle_fan_mode) {
            append_fan(indices.size(), [&](std::size_t i) { return indices[i]; }, mesh_.triangles);
        } else {
            append_strips(indices, mesh_.triangles);
        }
        vertex_count_ = element_count_;
        if (element_count_ > get_flat_indices().size()) {
            keep_used_vertices();
        }
    }

    /// Some exporters give a thousand primitives one shared array of vertices.
    void keep_used_vertices() {
        selected_elements_.assign(get_flat_indices().begin(), get_flat_indices().end());
        std::sort(selected_elements_.begin(), selected_elements_.end());
        selected_elements_.erase(std::unique(selected_elements_.begin(), selected_elements_.end()),
                                 selected_elements_.end());
        for (std::uint32_t& index : get_flat_indices()) {
            index = std::lower_bound(selected_elements_.begin(), selected_elements_.end(), index) -
                    selected_elements_.begin();
        }
        vertex_count_ = selected_elements_.size();
    }

    /// Calls `visit(vertex, element)` with each of the mesh's vertices and its index in the arrays.
    template <class Visit>
    void for_each_vertex(const Visit& visit) const {
        parallel::for_chunks(
            vertex_count_, vertices_per_task, [&](std::size_t begin, std::size_t end) {
                for (std::size_t i = begin; i < end; ++i) {
                    visit(i, selected_elements_.empty() ? i : selected_elements_[i]);
                }
            });
    }

    void read_vectors(const Array& array, Buffer<Float3>& out) const {
        out.resize(vertex_count_);
        const Column column = array.column;
        for_each_vertex([&](std::size_t vertex, std::size_t element) {
            out[vertex] = column.type == Scalar::f32
                              ? load_scalar<Float3>(column.first + element * column.stride)
                              : to_float3(array.get_vector(element));
        });
    }

    void read_colors() {
        std::optional<Array> colors = find_attribute("COLOR_0", 3);
        if (!colors) {
            return;
        }
        colors->normalized = true;
        mesh_.colors.resize(vertex_count_);
        for_each_vertex([&](std::size_t vertex, std::size_t element) {
            const Float3 linear = to_float3(colors->get_vector(element));
            const auto encode = [&](int c) { return to_color_byte(linear_to_srgb(linear[c])); };
            const double alpha = colors->components > 3 ? colors->get(element, 3) : 1;
            mesh_.colors[vertex] = {encode(0), encode(1), encode(2),
                                    to_color_byte(static_cast<float>(alpha))};
        });
    }

    void read_uvs(std::size_t uv_set, Buffer<Float2>& out) {
        if (const std::optional<Array> uvs =
                find_attribute(std::format("TEXCOORD_{}", uv_set), 2)) {
            out.resize(vertex_count_);
            for_each_vertex([&](std::size_t vertex, std::size_t element) {
                out[vertex] = {static_cast<float>(uvs->get(element, 0)),
                               static_cast<float>(uvs->get(element, 1))};
            });
        }
    }

    void apply_morph_targets(std::span<const double> weights) {
        for (std::size_t target = 0; target < weights.size(); ++target) {
            const auto add_displacements = [&](std::string_view name, Buffer<Float3>& values) {
                const std::optional<std::size_t> index =
                    primitive_["targets"][target][name].find_integer();
                if (weights[target] == 0 || values.empty() || !index) {
                    return;
                }
                const Array displacements =
                    check_array(document_.get_accessor(*index, 3), "a morph target", 3);
                for_each_vertex([&](std::size_t vertex, std::size_t element) {
                    values[vertex] = to_float3(to_vec3(values[vertex]) +
                                               displacements.get_vector(element) * weights[target]);
                });
            };
            add_displacements("POSITION", mesh_.positions);
            add_displacements("NORMAL", mesh_.normals);
        }
    }

    /// The weighted mean of the joints that move an element.
    Transform blend_joints(std::span<const Transform> joints,
                           const std::vector<std::array<Array, 2>>& sets,
                           std::size_t element) const {
        Transform sum{{}, {}, {}, {}};
        double total = 0;
        for (const auto& [joint_indices, weights] : sets) {
            for (int k = 0; k < 4; ++k) {
                const double weight = weights.get(element, k);
                const double joint_index = joint_indices.get(element, k);
                if (!(weight > 0)) {
                    continue;
                }
                if (!(joint_index >= 0 && joint_index < static_cast<double>(joints.size()))) {
                    fail(std::format("joint index {} is out of range: there are {}", joint_index,
                                     joints.size()));
                }
                const Transform& joint = joints[static_cast<std::size_t>(joint_index)];
                sum = {sum.x + joint.x * weight, sum.y + joint.y * weight, sum.z + joint.z * weight,
                       sum.translation + joint.translation * weight};
                total += weight;
            }
        }
        return total > 0
                   ? Transform{sum.x / total, sum.y / total, sum.z / total, sum.translation / total}
                   : joints[0];
    }

    void apply_skin(std::span<const Transform> joints) {
        if (joints.empty()) {
            return;
        }
        std::vector<std::array<Array, 2>> sets;
        while (const std::optional<Array> joint_indices =
                   find_attribute(std::format("JOINTS_{}", sets.size()), 4)) {
            const std::optional<Array> weights =
                find_attribute(std::format("WEIGHTS_{}", sets.size()), 4);
            if (!weights) {
                fail("there are joints but no weights");
            }
            sets.push_back({*joint_indices, *weights});
        }
        const auto get_skinned_position = [&](std::size_t vertex) {
            const Transform skinning = blend_joints(
                joints, sets, selected_elements_.empty() ? vertex : selected_elements_[vertex]);
            return skinning.point(to_vec3(mesh_.positions[vertex]));
        };
        mesh_.origin = choose_origin(vertex_count_, get_skinned_position);
        for_each_vertex([&](std::size_t vertex, std::size_t element) {
            const Transform skinning = blend_joints(joints, sets, element);
            mesh_.positions[vertex] =
                to_float3(skinning.point(to_vec3(mesh_.positions[vertex])) - mesh_.origin);
            if (!mesh_.normals.empty()) {
                mesh_.normals[vertex] =
                    to_float3(normalize(skinning.normal(to_vec3(mesh_.normals[vertex]))));
            }
        });
    }

    Document& document_;
    const Json& primitive_;
    std::size_t mode_;
    Mesh mesh_;
    DracoArrays draco_;
    /// The elements in the arrays, and those of them that the mesh gets: `selected_elements_`, or
    /// else all.
    std::size_t element_count_ = 0;
    std::size_t vertex_count_ = 0;
    Buffer<std::uint32_t> selected_elements_;
};

}  // namespace

bool is_line_primitive(const Json& primitive) {
    const std::size_t mode = get_primitive_mode(primitive);
    return mode > points_mode && mode < triangles_mode;
}

Mesh read_primitive(Document& document, const Json& primitive, const PrimitiveMaterial* material,
                    const Pose& pose, const std::string& name) {
    return PrimitiveReader(document, primitive, name).read(material, pose);
}

}  // namespace sunlit::gltf
