#include "core/io/las/las_reader.hpp"

#include <format>
#include <ranges>

#include "core/base/bounds.hpp"
#include "core/io/las/record_source.hpp"
#include "core/io/map/map_frame.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

using las::load_field;

/// What is known of a range of points once they are decoded.
struct PointStatistics {
    /// Of the stored integers.
    Bounds bounds;
    // The bitwise OR of all values.
    unsigned color_bits = 0;
    unsigned intensity_bits = 0;
    unsigned class_bits = 0;

    void add(const PointStatistics& other) {
        bounds.grow(other.bounds);
        color_bits |= other.color_bits;
        intensity_bits |= other.intensity_bits;
        class_bits |= other.class_bits;
    }
};

class PointDecoder {
public:
    /// Positions are relative to the point of `first_record`, which keeps their precision.
    PointDecoder(const las::Header& header, const las::RecordSource& source,
                 const char* first_record, Mesh& mesh)
        : header_(header), source_(source), mesh_(mesh) {
        for (int axis = 0; axis < 3; ++axis) {
            origin_[axis] = load_coordinate(first_record, axis);
        }
        mesh.origin = get_integer_to_map().point(origin_);
        mesh.positions.resize(header.point_count);
        mesh.intensities.resize(header.point_count);
        mesh.classifications.resize(header.point_count);
        mesh.colors.resize(las::point_formats[header.format].color_offset != 0 ? header.point_count
                                                                               : 0);
    }

    [[nodiscard]] Transform get_integer_to_map() const {
        const Vec3 scale = header_.scale;
        return {{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}, header_.offset};
    }

    /// Colors should have 16 bits, but many files store 8. They are taken as 8 bits if all of this
    /// range allow it.
    PointStatistics decode_records(const char* records, std::size_t first,
                                   std::size_t count) const {
        const bool is_extended = source_.format >= las::first_extended_format;
        const int class_offset = is_extended ? 16 : 15;
        const int class_mask = is_extended ? 0xff : 0x1f;
        const int withheld_mask = is_extended ? 0x04 : 0x80;
        const std::size_t stride = source_.record_size;
        const Vec3 origin = origin_;
        const Vec3 scale = header_.scale;
        Float3* const positions = &mesh_.positions[first];
        std::uint16_t* const intensities = &mesh_.intensities[first];
        std::uint8_t* const classifications = &mesh_.classifications[first];
        PointStatistics statistics;
        for (std::size_t index = 0; index < count; ++index) {
            const char* const record = records + index * stride;
            const Vec3 point{load_coordinate(record, 0), load_coordinate(record, 1),
                             load_coordinate(record, 2)};
            if ((record[15] & withheld_mask) != 0) {
                positions[index].fill(std::numeric_limits<float>::quiet_NaN());
            } else {
                const Vec3 steps = point - origin;
                positions[index] =
                    to_float3({steps.x * scale.x, steps.y * scale.y, steps.z * scale.z});
                statistics.bounds.grow(point);
            }
            statistics.intensity_bits |= intensities[index] =
                load_field<std::uint16_t>(record + 12);
            statistics.class_bits |= classifications[index] = record[class_offset] & class_mask;
        }
        if (!mesh_.colors.empty()) {
            statistics.color_bits = decode_colors(records, first, count);
        }
        return statistics;
    }

private:
    static double load_coordinate(const char* record, std::size_t axis) {
        return load_field<std::int32_t>(record + axis * sizeof(std::int32_t));
    }

    unsigned decode_colors(const char* records, std::size_t first, std::size_t count) const {
        using Rgb16 = std::array<std::uint16_t, 3>;
        const char* const first_color = records + las::point_formats[source_.format].color_offset;
        const std::size_t stride = source_.record_size;
        unsigned bits = 0;
        for (std::size_t index = 0; index < count && bits <= 0xff; ++index) {
            const auto color = load_field<Rgb16>(first_color + index * stride);
            bits |= color[0] | color[1] | color[2];
        }
        const int shift = bits > 0xff ? 8 : 0;
        Rgba8* const colors = &mesh_.colors[first];
        for (std::size_t index = 0; index < count; ++index) {
            const auto color = load_field<Rgb16>(first_color + index * stride);
            colors[index] = {std::uint8_t(color[0] >> shift), std::uint8_t(color[1] >> shift),
                             std::uint8_t(color[2] >> shift), 255};
        }
        return bits;
    }

    const las::Header& header_;
    const las::RecordSource& source_;
    Mesh& mesh_;
    Vec3 origin_;
};

struct DecodedRange {
    std::size_t first;
    std::size_t count;
    PointStatistics statistics;
};

/// Fills `mesh`, and returns its bounds in map coordinates.
Bounds decode_points(const las::Header& header, const las::RecordSource& records, Mesh& mesh) {
    std::optional<PointDecoder> decoder;
    records.open_reader()(0, 1, [&](const char* record, std::size_t /*count*/) {
        decoder.emplace(header, records, record, mesh);
    });
    const std::uint64_t chunk_size = records.chunk_point_count;
    std::vector<std::vector<DecodedRange>> ranges(
        parallel::chunk_count(header.point_count, chunk_size));
    parallel::for_each_dynamic(ranges.size(), [&](const parallel::NextIndex& next) {
        const las::RecordReader read_records = records.open_reader();
        for (std::size_t chunk = 0; next(chunk);) {
            std::size_t first = chunk * chunk_size;
            read_records(first, std::min(chunk_size, header.point_count - first),
                         [&](const char* bytes, std::size_t count) {
                             ranges[chunk].push_back(
                                 {first, count, decoder->decode_records(bytes, first, count)});
                             first += count;
                         });
        }
    });

    PointStatistics total;
    for (const DecodedRange& range : std::views::join(ranges)) {
        total.add(range.statistics);
    }
    for (const DecodedRange& range : std::views::join(ranges)) {
        if (total.color_bits > 0xff && range.statistics.color_bits <= 0xff) {
            std::fill_n(&mesh.colors[range.first], range.count, Rgba8{0, 0, 0, 255});
        }
    }
    const auto release_if_zero = []<class T>(Buffer<T>& values, unsigned bits) {
        if (bits == 0) {
            values = Buffer<T>();
        }
    };
    release_if_zero(mesh.colors, total.color_bits);
    release_if_zero(mesh.intensities, total.intensity_bits);
    release_if_zero(mesh.classifications, total.class_bits);
    return transform_bounds(total.bounds, decoder.value().get_integer_to_map());
}

/// The points are still worth drawing if their CRS is damaged, or GDAL is not installed.
void apply_declared_crs(const InputFile& source, const las::Header& header, const Bounds& bounds,
                        const WarningHandler& warn, Scene& scene) {
    if (header.wkt.empty() && header.geo_keys.directory.empty()) {
        return;
    }
    try {
        const gdal::Functions& functions = gdal::load_functions();
        const std::string crs =
            header.wkt.empty() ? functions.convert_geo_keys(header.geo_keys) : header.wkt;
        if (!crs.empty() && functions.describe_crs(crs).has_ellipsoid) {
            assign_crs(scene, crs, bounds);
        }
    } catch (const Error& error) {
        warn(source.message(std::format("its CRS is ignored: {}", error.what())));
    }
}

}  // namespace

Scene read_las(const InputFile& source, const ReadOptions& options) {
    const las::Header header = las::read_header(source);
    Mesh mesh{.name = source.path().string()};
    const Bounds bounds =
        decode_points(header, las::make_record_source(source, header, options.chunk_bytes), mesh);
    if (bounds.empty()) {
        source.fail("every point is marked as withheld, so there is nothing to draw");
    }
    if (!(length(bounds.size()) < std::numeric_limits<float>::max()) || !is_finite(mesh.origin)) {
        source.fail("the scale in its header gives coordinates beyond the range of floats");
    }
    Scene scene = scene_of(std::move(mesh), Up::z);
    apply_declared_crs(source, header, bounds, options.warn, scene);
    return scene;
}

}  // namespace sunlit
