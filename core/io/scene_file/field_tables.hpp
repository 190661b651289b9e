// The tables of a scene file that describe marched objects.
#pragma once

#include <sunlit/fields.hpp>

#include "core/io/scene_file/table.hpp"

namespace sunlit {

/// Reads the keys of an object whose `type` key says `type`.
Field read_field(Table& table, const std::string& type, Preset preset);

std::optional<Palette> read_palette(Table& table);

}  // namespace sunlit
