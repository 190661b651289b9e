// 3MF, through lib3mf. Its handles are not released, since the process ends after one model.
#include <Model/COM/NMR_DLLInterfaces.h>

#include <format>

#include "core/base/color.hpp"
#include "core/io/importer/helper/importers.hpp"
#include "core/io/mesh/scene_assembly.hpp"

namespace sunlit {
namespace {

using namespace NMR;
using Handle = PLib3MFBase*;

/// Calls a lib3mf function, and throws Error with its message if it fails.
template <class Function, class... Arguments>
void call(Function function, Handle handle, Arguments... arguments) {
    if (function(handle, arguments...) != LIB3MF_OK) {
        DWORD code = 0;
        LPCSTR message = nullptr;
        lib3mf_getlasterror(handle, &code, &message);
        throw Error(std::format("damaged or unsupported .3mf file: {}",
                                message != nullptr ? message : "unknown error"));
    }
}

/// Calls a function whose last parameter receives the result.
template <class Result, class Function, class... Arguments>
Result query(Function function, Handle handle, Arguments... arguments) {
    Result result{};
    call(function, handle, arguments..., &result);
    return result;
}

template <class Function, class... Arguments>
std::string query_text(Function function, Handle handle, Arguments... arguments) {
    std::string text(query<ULONG>(function, handle, arguments..., nullptr, 0) + 1, '\0');
    query<ULONG>(function, handle, arguments..., text.data(), text.size());
    return text.substr(0, text.find('\0'));
}

Transform convert_3mf_transform(const MODELTRANSFORM& matrix) {
    const auto get_column = [&](int column) {
        return Vec3{matrix.m_fFields[0][column], matrix.m_fFields[1][column],
                    matrix.m_fFields[2][column]};
    };
    return {get_column(0), get_column(1), get_column(2), get_column(3)};
}

/// Several exporters write an alpha of 0 for opaque colors.
Material make_color_material(Rgba8 color) {
    const auto& table = get_srgb_decode_table();
    return {.color = {table[color[0]], table[color[1]], table[color[2]]},
            .opacity = color[3] == 0 ? 1 : static_cast<float>(color[3]) / 255};
}

/// Gives the triangles their vertex colors, and duplicates each vertex that has several.
void assign_vertex_colors(std::span<const std::array<Rgba8, 3>> colors, Mesh& mesh) {
    constexpr Rgba8 unassigned{};
    mesh.colors.resize(mesh.positions.size(), unassigned);
    for (std::size_t triangle = 0; triangle < colors.size(); ++triangle) {
        for (int apex = 0; apex < 3; ++apex) {
            std::uint32_t& index = mesh.triangles[triangle][apex];
            Rgba8 color = colors[triangle][apex];
            color[3] = 255;
            if (mesh.colors.at(index) != unassigned && mesh.colors[index] != color) {
                mesh.positions.push_back(mesh.positions[index]);
                index = mesh.colors.size();
                mesh.colors.emplace_back();
            }
            mesh.colors[index] = color;
        }
    }
}

class Lib3mfConverter {
public:
    explicit Lib3mfConverter(Handle package) : package_(package) {}

    ImportedModel convert() {
        // In the order of eModelUnit.
        constexpr std::array<double, 6> millimeters_per_unit{0.001, 1, 10, 25.4, 304.8, 1000};
        const double scale = millimeters_per_unit.at(query<DWORD>(lib3mf_model_getunit, package_));
        const Transform to_millimeters{{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}};
        const Handle items = query<Handle>(lib3mf_model_getbuilditems, package_);
        while (query<BOOL>(lib3mf_builditemiterator_movenext, items) != 0) {
            const Handle item = query<Handle>(lib3mf_builditemiterator_getcurrent, items);
            const auto matrix = query<MODELTRANSFORM>(lib3mf_builditem_getobjecttransform, item);
            add_object(query<Handle>(lib3mf_builditem_getobjectresource, item),
                       to_millimeters * convert_3mf_transform(matrix), no_index, 0);
        }
        return std::move(model_);
    }

private:
    /// A property's type, resource ID, and index or color.
    using MaterialKey = std::tuple<eModelPropertyType, DWORD, DWORD>;

    void add_object(Handle object, const Transform& to_world, std::uint32_t parent, int depth) {
        constexpr int max_depth = 256;
        if (depth > max_depth || model_.nodes.size() > max_instance_count) {
            throw Error(std::format("components exceed the limit of {} levels or {} instances",
                                    max_depth, max_instance_count));
        }
        const auto id = query<DWORD>(lib3mf_resource_getresourceid, object);
        const std::string name = query_text(lib3mf_object_getnameutf8, object);
        const std::uint32_t node = model_.nodes.size();
        model_.nodes.push_back(
            {name.empty() ? std::format("object {}", id) : name, parent, to_world});
        if (query<BOOL>(lib3mf_object_ismeshobject, object) != 0) {
            const auto [entry, is_new] = mesh_indices_.try_emplace(id, model_.meshes.size());
            model_.nodes[node].meshes = {entry->second};
            if (is_new) {
                add_mesh(object, model_.nodes[node].name);
            }
            return;
        }
        const auto component_count =
            query<DWORD>(lib3mf_componentsobject_getcomponentcount, object);
        for (DWORD i = 0; i < component_count; ++i) {
            const Handle component = query<Handle>(lib3mf_componentsobject_getcomponent, object, i);
            const auto matrix = query<MODELTRANSFORM>(lib3mf_component_gettransform, component);
            add_object(query<Handle>(lib3mf_component_getobjectresource, component),
                       to_world * convert_3mf_transform(matrix), node, depth + 1);
        }
    }

    void add_mesh(Handle object, const std::string& name) {
        ImportedMesh& imported = model_.meshes.emplace_back(Mesh{.name = name});
        Mesh& mesh = imported.geometry;
        if (query<DWORD>(lib3mf_meshobject_getbeamcount, object) != 0) {
            model_.has_lines = true;
            model_.warnings.push_back(std::format("the beam lattice of '{}' is not drawn", name));
        }
        mesh.triangles.resize(query<DWORD>(lib3mf_meshobject_gettrianglecount, object));
        if (mesh.triangles.empty()) {
            return;
        }
        mesh.positions.resize(query<DWORD>(lib3mf_meshobject_getvertexcount, object));
        query<DWORD>(lib3mf_meshobject_getvertices, object,
                     reinterpret_cast<MODELMESHVERTEX*>(mesh.positions.data()),
                     mesh.positions.size());
        query<DWORD>(lib3mf_meshobject_gettriangleindices, object,
                     reinterpret_cast<MODELMESHTRIANGLE*>(mesh.triangles.data()),
                     mesh.triangles.size());
        add_properties(query<Handle>(lib3mf_meshobject_createpropertyhandler, object), imported);
    }

    void add_properties(Handle properties, ImportedMesh& imported) {
        constexpr Rgba8 white{255, 255, 255, 255};
        Mesh& mesh = imported.geometry;
        std::vector<std::array<Rgba8, 3>> gradients;
        std::map<MaterialKey, std::uint32_t> local_indices;
        mesh.material_indices.resize(mesh.triangles.size(), no_index);
        for (DWORD triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            const auto type = query<eModelPropertyType>(lib3mf_propertyhandler_getpropertytype,
                                                        properties, triangle);
            DWORD id = 0;
            DWORD value = 0;
            if (type == MODELPROPERTYTYPE_BASEMATERIALS) {
                call(lib3mf_propertyhandler_getbasematerial, properties, triangle, &id, &value);
            } else if (type == MODELPROPERTYTYPE_COLOR) {
                const auto colors =
                    std::bit_cast<std::array<Rgba8, 3>>(query<MODELMESH_TRIANGLECOLOR_SRGB>(
                        lib3mf_propertyhandler_getcolor, properties, triangle));
                const bool is_uniform = colors[0] == colors[1] && colors[0] == colors[2];
                value = std::bit_cast<DWORD>(is_uniform ? colors[0] : white);
                if (!is_uniform) {
                    gradients.resize(mesh.triangles.size(), {white, white, white});
                    gradients[triangle] = colors;
                }
            } else if (type == MODELPROPERTYTYPE_TEXCOORD2D) {
                const auto texture = query<MODELMESHTEXTURE2D>(lib3mf_propertyhandler_gettexture,
                                                               properties, triangle);
                id = texture.m_nTextureID;
                mesh.uv_indices.resize(mesh.triangles.size(), {no_index, no_index, no_index});
                for (int apex = 0; apex < 3; ++apex) {
                    mesh.uv_indices[triangle][apex] = mesh.uvs.size();
                    mesh.uvs.push_back({texture.m_fU[apex], 1 - texture.m_fV[apex]});
                }
            } else {
                continue;
            }
            const auto [entry, is_new] =
                local_indices.try_emplace({type, id, value}, imported.materials.size());
            if (is_new) {
                imported.materials.push_back(get_material_index(entry->first));
            }
            mesh.material_indices[triangle] = entry->second;
        }
        if (imported.materials.size() <= 1 &&
            std::ranges::adjacent_find(mesh.material_indices, std::not_equal_to()) ==
                mesh.material_indices.end()) {
            mesh.material_indices.clear();
        }
        if (!gradients.empty()) {
            assign_vertex_colors(gradients, mesh);
        }
    }

    std::uint32_t get_material_index(const MaterialKey& key) {
        const auto [entry, is_new] = material_indices_.try_emplace(key, model_.materials.size());
        if (!is_new) {
            return entry->second;
        }
        const auto [type, id, value] = key;
        auto color = std::bit_cast<Rgba8>(value);
        if (type == MODELPROPERTYTYPE_COLOR) {
            model_.materials.push_back(
                {std::format("#{:02x}{:02x}{:02x}", color[0], color[1], color[2]),
                 make_color_material(color)});
        } else if (type == MODELPROPERTYTYPE_BASEMATERIALS) {
            const Handle group = query<Handle>(lib3mf_model_getbasematerialbyid, package_, id);
            call(lib3mf_basematerial_getdisplaycolor, group, value, color.data(), &color[1],
                 &color[2], &color[3]);
            model_.materials.push_back({query_text(lib3mf_basematerial_getnameutf8, group, value),
                                        make_color_material(color)});
        } else {
            add_texture_material(query<Handle>(lib3mf_model_gettexture2dbyid, package_, id));
        }
        return entry->second;
    }

    void add_texture_material(Handle texture) {
        const std::string path = query_text(lib3mf_texture2d_getpathutf8, texture);
        const Handle attachment = query<Handle>(lib3mf_texture2d_getattachment, texture);
        std::string& bytes = model_.embedded_images[path];
        bytes.resize(query<ULONG64>(lib3mf_attachment_getstreamsize, attachment));
        call(lib3mf_attachment_writetobuffer, attachment, reinterpret_cast<BYTE*>(bytes.data()),
             bytes.size());
        // In the order of eModelTextureTileStyle.
        constexpr std::array wraps{Wrap::repeat, Wrap::mirror, Wrap::clamp, Wrap::clamp};
        std::array<eModelTextureTileStyle, 2> styles{};
        call(lib3mf_texture2d_gettilestyleuv, texture, styles.data(), &styles[1]);
        const bool is_nearest = query<eModelTextureFilter>(lib3mf_texture2d_getfilter, texture) ==
                                MODELTEXTUREFILTER_NEAREST;
        const TextureMap map{.wrap = {wraps.at(styles[0]), wraps.at(styles[1])},
                             .filter = is_nearest ? Filter::nearest : Filter::linear};
        model_.materials.push_back({.name = path,
                                    .textures = {{TextureSlot::color, {{path}, map}}},
                                    .textured_color = Color{1, 1, 1}});
    }

    Handle package_;
    ImportedModel model_{.up = Up::z};
    std::map<DWORD, std::uint32_t> mesh_indices_;
    std::map<MaterialKey, std::uint32_t> material_indices_;
};

}  // namespace

ImportedModel import_3mf(std::string_view bytes) {
    Handle package = nullptr;
    if (lib3mf_createmodel(&package) != LIB3MF_OK) {
        throw std::bad_alloc();
    }
    const Handle reader = query<Handle>(lib3mf_model_queryreader, package, "3mf");
    // lib3mf only reads the buffer.
    call(lib3mf_reader_readfrombuffer, reader,
         reinterpret_cast<BYTE*>(const_cast<char*>(bytes.data())), bytes.size());
    return Lib3mfConverter(package).convert();
}

}  // namespace sunlit
