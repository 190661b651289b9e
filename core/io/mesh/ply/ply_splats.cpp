#include "core/io/mesh/ply/ply_splats.hpp"

#include <format>
#include <numbers>
#include <ranges>

#include "parallel/pool.hpp"

namespace sunlit::ply {
namespace {

/// A splat is drawn out to where its opacity falls to this.
constexpr double min_splat_opacity = 0.15;
constexpr std::size_t splats_per_chunk = 256;
constexpr std::size_t chunks_per_task = 16;

/// The records of a binary element without lists.
class SplatTable {
public:
    SplatTable(const InputFile& source, const Header& header, std::string_view name)
        : source_(source),
          is_big_endian_(header.encoding == Header::big_endian),
          offset_(header.body_offset) {
        for (const Element& element : header.elements) {
            if (header.encoding == Header::ascii || element.has_lists()) {
                source.fail("compressed splats must be binary, and have no list properties");
            }
            if (element.name == name) {
                element_ = &element;
                return;
            }
            offset_ += element.count * element.get_min_record_size();
        }
        source.fail(std::format("compressed splats need an element named {}", name));
    }

    [[nodiscard]] std::uint64_t get_count() const { return element_->count; }

    /// The values of a property in `count` records. Throws Error if the property is
    /// absent and there is no `fallback`.
    [[nodiscard]] std::vector<double> read_column(const char* records, std::size_t count,
                                                  const std::string& name,
                                                  std::optional<double> fallback = {}) const {
        std::vector<double> values(count, fallback.value_or(0));
        for (const Property& property : element_->properties) {
            if (property.name == name) {
                Column{records, element_->get_min_record_size(), property.type, is_big_endian_}
                    .for_each(count, [&](std::size_t i, auto value) { values[i] = double(value); });
                return values;
            }
            records += get_byte_size(property.type);
        }
        if (!fallback) {
            source_.fail(std::format("compressed splats need the property {} in the {} element",
                                     name, element_->name));
        }
        return values;
    }

    const char* read_records(std::size_t first, std::size_t count, Buffer<char>& scratch) const {
        const std::size_t stride = element_->get_min_record_size();
        return source_.read(offset_ + first * stride, count * stride, scratch);
    }

private:
    const InputFile& source_;
    bool is_big_endian_;
    std::uint64_t offset_;
    const Element* element_ = nullptr;
};

/// For each chunk, the range of three properties such as min_x to max_z.
std::vector<Bounds> read_chunk_ranges(const SplatTable& chunks, const char* records,
                                      const std::array<std::string, 3>& names,
                                      bool is_optional = false) {
    std::vector<Bounds> ranges(chunks.get_count());
    for (int axis = 0; axis < 3; ++axis) {
        const auto read = [&](const char* prefix, double fallback) {
            return chunks.read_column(records, ranges.size(), prefix + names[axis],
                                      is_optional ? std::optional(fallback) : std::nullopt);
        };
        for (auto&& [range, lower, upper] :
             std::views::zip(ranges, read("min_", 0), read("max_", 1))) {
            range.lower[axis] = lower;
            range.upper[axis] = upper;
        }
    }
    return ranges;
}

/// `bit_count` bits from bit `shift` on, as a value from 0 to 1.
double unpack_unit(double packed, int shift, int bit_count) {
    const std::uint32_t word = packed >= 0 && packed <= UINT32_MAX ? std::uint32_t(packed) : 0;
    const std::uint32_t mask = (1U << bit_count) - 1;
    return double(word >> shift & mask) / mask;
}

Vec3 interpolate_range(const Bounds& range, Vec3 weights) {
    const Vec3 size = range.size();
    return range.lower + Vec3{size.x * weights.x, size.y * weights.y, size.z * weights.z};
}

Vec3 unpack_11_10_11(double packed) {
    return {unpack_unit(packed, 21, 11), unpack_unit(packed, 11, 10), unpack_unit(packed, 0, 11)};
}

/// The top two bits are the index of the largest component, and the others follow in 10 bits each.
std::array<double, 4> unpack_rotation(double packed) {
    const auto largest = int(std::lround(unpack_unit(packed, 30, 2) * 3));
    std::array<double, 4> rotation{};
    double remainder = 1;
    for (int i = 0; i < 3; ++i) {
        const double value = (unpack_unit(packed, 20 - 10 * i, 10) - 0.5) * std::numbers::sqrt2;
        rotation[i < largest ? i : i + 1] = value;
        remainder -= value * value;
    }
    rotation[largest] = std::sqrt(std::max(remainder, 0.0));
    return rotation;
}

}  // namespace

void add_splat_shape(const Splat& splat, MeshChunk& points) {
    std::array axes{0, 1, 2};
    if (is_finite(splat.log_scale)) {
        std::ranges::sort(axes, {}, [&](int axis) { return splat.log_scale[axis]; });
    }
    // The middle scale keeps a needle from becoming a large disc.
    const double log_size = splat.log_scale[axes[1]];
    const double deviations = std::sqrt(2 * std::log(splat.opacity / min_splat_opacity));
    const double radius = std::clamp(std::exp(log_size) * deviations, 1e-30, 1e30);
    points.point_attributes.push_back(
        {.radius = splat.opacity > min_splat_opacity ? float(radius) : 0});

    Vec3 normal;
    if (splat.log_scale[axes[0]] < log_size - std::numbers::ln2) {
        const auto [w, i, j, k] = splat.rotation;
        const Vec3 imaginary{i, j, k};
        normal[axes[0]] = 1;
        normal = normalize(normal * (w * w - dot(imaginary, imaginary)) +
                           imaginary * (2 * dot(imaginary, normal)) +
                           cross(imaginary, normal) * (2 * w));
    }
    points.normals.push_back(to_float3(normal));
}

bool has_compressed_splats(const Header& header) {
    return std::ranges::any_of(header.elements, [](const Element& element) {
        return element.kind == Element::vertices && element.has(packed_position);
    });
}

Mesh read_compressed_splats(const InputFile& source, const Header& header) {
    const SplatTable chunks(source, header, "chunk");
    const SplatTable splats(source, header, "vertex");
    if (chunks.get_count() < parallel::chunk_count(splats.get_count(), splats_per_chunk)) {
        source.fail(std::format("{} compressed splats need one chunk for each {}, but there are {}",
                                splats.get_count(), splats_per_chunk, chunks.get_count()));
    }
    Buffer<char> chunk_bytes;
    const char* const chunk_records = chunks.read_records(0, chunks.get_count(), chunk_bytes);
    const auto position_ranges = read_chunk_ranges(chunks, chunk_records, {"x", "y", "z"});
    const auto scale_ranges =
        read_chunk_ranges(chunks, chunk_records, {"scale_x", "scale_y", "scale_z"});
    const auto color_ranges = read_chunk_ranges(chunks, chunk_records, {"r", "g", "b"}, true);

    constexpr std::size_t task_size = splats_per_chunk * chunks_per_task;
    const auto read = [&](std::size_t task, Buffer<char>& scratch, MeshChunk& points) {
        const std::size_t first = task * task_size;
        const std::size_t count = std::min<std::size_t>(task_size, splats.get_count() - first);
        const char* const records = splats.read_records(first, count, scratch);
        const auto positions = splats.read_column(records, count, "packed_position");
        const auto rotations = splats.read_column(records, count, "packed_rotation");
        const auto scales = splats.read_column(records, count, "packed_scale");
        const auto colors = splats.read_column(records, count, "packed_color");
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t chunk = (first + i) / splats_per_chunk;
            const Vec3 position =
                interpolate_range(position_ranges[chunk], unpack_11_10_11(positions[i]));
            points.positions.push_back({position.x, position.y, position.z});
            const auto get_channel = [&](int index) {
                return unpack_unit(colors[i], 24 - 8 * index, 8);
            };
            const Vec3 color = interpolate_range(color_ranges[chunk],
                                                 {get_channel(0), get_channel(1), get_channel(2)});
            points.colors.push_back({clamp_splat_channel(color.x), clamp_splat_channel(color.y),
                                     clamp_splat_channel(color.z)});
            add_splat_shape(
                {get_channel(3), interpolate_range(scale_ranges[chunk], unpack_11_10_11(scales[i])),
                 unpack_rotation(rotations[i])},
                points);
        }
    };
    return MeshChunks(source, parallel::chunk_count(splats.get_count(), task_size), read).join();
}

}  // namespace sunlit::ply
