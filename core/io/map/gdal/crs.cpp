// Coordinate reference systems, and transformations between them.
#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <proj.h>

#include <cmath>
#include <format>
#include <map>
#include <mutex>

#include "core/base/text.hpp"
#include "core/io/map/gdal/module.hpp"

namespace sunlit::gdal {
namespace {

using SpatialReference = std::unique_ptr<void, decltype(&OSRRelease)>;

SpatialReference parse_crs(const std::string& definition) {
    SpatialReference reference(OSRNewSpatialReference(nullptr), OSRRelease);
    // PROJ parses the text, since GDAL would also take it for a file name or URL.
    const std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context(
        proj_context_create(), proj_context_destroy);
    proj_context_set_enable_network(context.get(), 0);
    proj_log_level(context.get(), PJ_LOG_NONE);
    const std::string text = definition.starts_with('+') ? definition + " +type=crs" : definition;
    // Without punctuation PROJ would search its database for a similar name.
    const std::unique_ptr<PJ, decltype(&proj_destroy)> crs(
        text.find_first_of(":[=") != std::string::npos ? proj_create(context.get(), text.c_str())
                                                       : nullptr,
        proj_destroy);
    const char* const wkt = crs && proj_is_crs(crs.get()) != 0
                                ? proj_as_wkt(context.get(), crs.get(), PJ_WKT2_2019, nullptr)
                                : nullptr;
    std::string copy = wkt != nullptr ? wkt : "";
    char* cursor = copy.data();
    if (OSRImportFromWkt(reference.get(), &cursor) != OGRERR_NONE) {
        throw Error(
            std::format("'{}' is not a known coordinate reference system such as EPSG:25832",
                        make_printable(definition)));
    }
    return reference;
}

/// What turns map coordinates into a position on an ellipsoid.
struct Datum {
    std::string geographic_wkt;
    double radians_per_unit;
    double prime_meridian_degrees;
    double semi_major_metres;
    double squared_eccentricity;
};

struct ParsedCrs {
    CrsInfo info;
    std::optional<Datum> datum;
};

ParsedCrs analyze_crs(const std::string& definition) {
    const QuietScope scope;
    const SpatialReference owner = parse_crs(definition);
    OGRSpatialReferenceH reference = owner.get();
    if (OSRIsGeocentric(reference) != 0) {
        throw Error("geocentric coordinates are not map coordinates; project the file first");
    }
    ParsedCrs parsed;
    if (OSRIsCompound(reference) != 0) {
        OGRAxisOrientation orientation = OAO_Up;
        OSRGetAxis(reference, "VERT_CS", 0, &orientation);
        parsed.info.metres_per_height_unit =
            OSRGetTargetLinearUnits(reference, "VERT_CS", nullptr) *
            (orientation == OAO_Down ? -1 : 1);
        OSRStripVertical(reference);
    } else if (OSRGetAxesCount(reference) == 3 && OSRIsLocal(reference) == 0) {
        OSRDemoteTo2D(reference, nullptr);
    }
    parsed.info.wkt = export_wkt(reference);
    parsed.info.is_geographic = OSRIsGeographic(reference) != 0;
    parsed.info.has_ellipsoid = parsed.info.is_geographic || OSRIsProjected(reference) != 0;
    if (const double unit = OSRGetLinearUnits(reference, nullptr);
        !parsed.info.is_geographic && std::isnormal(unit)) {
        parsed.info.metres_per_unit = unit;
    }
    if (parsed.info.has_ellipsoid) {
        const SpatialReference geographic(OSRCloneGeogCS(reference), OSRRelease);
        const double semi_major = OSRGetSemiMajor(reference, nullptr);
        parsed.datum = {export_wkt(geographic.get()), OSRGetAngularUnits(geographic.get(), nullptr),
                        OSRGetPrimeMeridian(reference, nullptr), semi_major,
                        1 - std::pow(OSRGetSemiMinor(reference, nullptr) / semi_major, 2)};
    }
    return parsed;
}

/// Parsing a CRS or choosing a transformation takes milliseconds, and the tiles of a survey share
/// them.
struct CrsCache {
    std::mutex mutex;
    PJ_CONTEXT* context = proj_context_create();
    std::map<std::string, ParsedCrs> systems;
    std::map<std::pair<std::string, std::string>, PJ*> transformations;

    CrsCache() {
        proj_context_set_enable_network(context, 0);
        proj_log_level(context, PJ_LOG_NONE);
    }
};

CrsCache& get_crs_cache() {
    // Never destroyed: PROJ's own globals may be gone by then.
    static auto* const cache = new CrsCache;
    return *cache;
}

const ParsedCrs& find_crs(const std::string& definition) {
    CrsCache& cache = get_crs_cache();
    const std::scoped_lock lock(cache.mutex);
    const auto found = cache.systems.find(definition);
    return found != cache.systems.end()
               ? found->second
               : cache.systems.emplace(definition, analyze_crs(definition)).first->second;
}

/// A little-endian TIFF of one pixel that carries the three key tags.
std::string make_key_tiff(const GeoKeys& keys) {
    constexpr std::uint16_t ascii = 2;
    constexpr std::uint16_t uint16 = 3;
    constexpr std::uint16_t float64 = 12;
    std::string tiff("II*\0\0\0\0\0", 8);
    std::string entries;
    const auto append = [](std::string& bytes, auto value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    };
    const auto add_entry = [&](std::uint16_t tag, std::uint16_t type, std::uint32_t count,
                               std::uint32_t value) {
        append(entries, tag);
        append(entries, type);
        append(entries, count);
        append(entries, value);
    };
    const auto add_array = [&](std::uint16_t tag, std::uint16_t type, std::size_t element_size,
                               std::string bytes) {
        // An array of four bytes or fewer would be stored in its entry.
        bytes.resize(std::max<std::size_t>((bytes.size() + 7) / 8 * 8, 8));
        add_entry(tag, type, bytes.size() / element_size, tiff.size());
        tiff += bytes;
    };
    // Width, height, bits per sample, strip offset and strip size.
    for (const auto& [tag, value] : {std::pair{256, 1}, {257, 1}, {258, 8}, {273, 1}, {279, 1}}) {
        add_entry(tag, uint16, 1, value);
    }
    add_array(34735, uint16, 2, keys.directory);
    add_array(34736, float64, 8, keys.doubles);
    add_array(34737, ascii, 1, keys.text + '\0');
    const auto directory_offset = std::uint32_t(tiff.size());
    tiff.replace(4, 4, reinterpret_cast<const char*>(&directory_offset), 4);
    append(tiff, std::uint16_t(entries.size() / 12));
    return tiff + entries + std::string(4, '\0');
}

}  // namespace

std::string export_wkt(OGRSpatialReferenceH reference) {
    constexpr std::array<const char*, 2> options{"FORMAT=WKT2_2019"};
    char* wkt = nullptr;
    if (reference != nullptr) {
        OSRExportToWktEx(reference, &wkt, options.data());
    }
    const std::unique_ptr<char, decltype(&VSIFree)> owner(wkt, VSIFree);
    return wkt != nullptr ? wkt : "";
}

std::string read_prj_file(const std::filesystem::path& raster) {
    const std::filesystem::path file = std::filesystem::path(raster).replace_extension(".prj");
    if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
        return {};
    }
    const std::unique_ptr<char*, decltype(&CSLDestroy)> lines(CSLLoad(file.c_str()), CSLDestroy);
    const SpatialReference reference(OSRNewSpatialReference(nullptr), OSRRelease);
    check_status(OSRImportFromESRI(reference.get(), lines.get()) == OGRERR_NONE,
                 std::format("cannot parse {}", file.filename().string()));
    return export_wkt(reference.get());
}

CrsInfo describe_crs(const std::string& definition) { return find_crs(definition).info; }

std::string convert_geo_keys(const GeoKeys& keys) {
    std::string tiff = make_key_tiff(keys);
    const std::string name = std::format("/vsimem/sunlit_{}.tif", static_cast<void*>(tiff.data()));
    std::string wkt;
    run_offline([&] {
        const std::unique_ptr<const char, decltype(&VSIUnlink)> unlinker(name.c_str(), VSIUnlink);
        VSIFCloseL(VSIFileFromMemBuffer(name.c_str(), reinterpret_cast<GByte*>(tiff.data()),
                                        tiff.size(), 0));
        wkt = export_wkt(GDALGetSpatialRef(open_dataset(name).get()));
    });
    return wkt;
}

void transform_points(const std::string& source_crs, const std::string& target_crs,
                      std::span<Vec3> points) {
    CrsCache& cache = get_crs_cache();
    const std::scoped_lock lock(cache.mutex);
    PJ*& transformation = cache.transformations[{source_crs, target_crs}];
    if (transformation == nullptr) {
        const std::unique_ptr<PJ, decltype(&proj_destroy)> in_authority_order(
            proj_create_crs_to_crs(cache.context, source_crs.c_str(), target_crs.c_str(), nullptr),
            proj_destroy);
        if (in_authority_order) {
            transformation =
                proj_normalize_for_visualization(cache.context, in_authority_order.get());
        }
    }
    if (transformation == nullptr) {
        throw Error("PROJ has no transformation between the two coordinate reference systems");
    }
    for (Vec3& point : points) {
        proj_errno_reset(transformation);
        const PJ_XY result =
            proj_trans(transformation, PJ_FWD, proj_coord(point.x, point.y, 0, HUGE_VAL)).xy;
        point = {result.x, result.y, point.z};
    }
}

GroundFrame compute_ground_frame(const std::string& crs, Vec3 point) {
    const ParsedCrs& parsed = find_crs(crs);
    const Datum& datum = parsed.datum.value();
    const double step = parsed.info.is_geographic ? 1e-3 : 1;
    std::array points{point, point + Vec3{step, 0, 0}, point + Vec3{0, step, 0}};
    if (!parsed.info.is_geographic) {
        transform_points(parsed.info.wkt, datum.geographic_wkt, points);
    }
    const double longitude = points[0].x * datum.radians_per_unit;
    const double latitude = points[0].y * datum.radians_per_unit;
    if (!std::ranges::all_of(points, is_finite) || std::abs(latitude) > radians(90.001)) {
        throw Error(
            std::format("its center ({}, {}) is outside the domain of its CRS", point.x, point.y));
    }
    // Geocentric offsets, unlike differences of longitude, are well behaved at the poles.
    const auto to_geocentric = [&](Vec3 angles) {
        const Vec3 a = angles * datum.radians_per_unit;
        const double radius =
            datum.semi_major_metres /
            std::sqrt(1 - datum.squared_eccentricity * std::pow(std::sin(a.y), 2));
        return Vec3{std::cos(a.y) * std::cos(a.x), std::cos(a.y) * std::sin(a.x),
                    std::sin(a.y) * (1 - datum.squared_eccentricity)} *
               radius;
    };
    const Vec3 east{-std::sin(longitude), std::cos(longitude), 0};
    const Vec3 north{-std::sin(latitude) * east.y, std::sin(latitude) * east.x, std::cos(latitude)};
    const auto compute_axis = [&](Vec3 neighbor) {
        const Vec3 offset = (to_geocentric(neighbor) - to_geocentric(points[0])) / step;
        return Vec3{dot(offset, east), dot(offset, north), 0};
    };
    GroundFrame frame{{.x = compute_axis(points[1]), .y = compute_axis(points[2])}};
    if (parsed.info.is_geographic) {
        frame.map_to_ground.x.y = frame.map_to_ground.y.x = 0;
    }
    constexpr double earth_radius_metres = 6'371'000;
    if (std::abs(datum.semi_major_metres / earth_radius_metres - 1) < 0.01) {
        frame.location = {
            std::clamp(latitude / radians(1), -90.0, 90.0),
            std::remainder(longitude / radians(1) + datum.prime_meridian_degrees, 360)};
    }
    return frame;
}

}  // namespace sunlit::gdal
