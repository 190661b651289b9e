#include "core/io/mesh/obj/exporter_hint.hpp"

#include "core/base/text.hpp"

namespace sunlit {

std::optional<Up> find_exporter_up_axis(const InputFile& source) {
    // Rhino, MeshLab, CloudCompare and Metashape keep the axes of their input, and are not listed.
    // Neither are PLY exporters, whose files are found in either orientation.
    static constexpr auto signatures = std::to_array<std::pair<std::string_view, Up>>({
        {"# blender", Up::y},
        {"# 3ds max wavefront obj exporter", Up::y},
        {"# this file uses centimeters as units", Up::y},  // Maya
        {"exported by zbrush", Up::y},
        {"# magicavoxel", Up::y},
        {"# freecad", Up::z},
        {"# created by freecad", Up::z},
        {"# openscad", Up::z},
    });
    const std::string head = to_lower_case(source.excerpt(0, 512));
    for (const auto& [signature, up] : signatures) {
        if (head.contains(signature)) {
            return up;
        }
    }
    return std::nullopt;
}

}  // namespace sunlit
