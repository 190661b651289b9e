#include "core/scene/local_time.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <format>
#include <spanstream>
#include <sunlit/error.hpp>

#include "core/base/parse_value.hpp"
#include "core/base/text.hpp"

namespace sunlit {
namespace {

namespace chrono = std::chrono;

const chrono::time_zone& find_time_zone(std::string_view name) {
    try {
        return *chrono::locate_zone(name);
    } catch (const std::runtime_error&) {
        throw Error(std::format("'{}' is not an IANA time zone such as Europe/Paris", name));
    }
}

chrono::sys_seconds to_time_point(double unix_seconds) {
    return chrono::sys_seconds(chrono::seconds(std::llround(unix_seconds)));
}

/// Parses a prefix of `text` with `chrono::parse` and removes it. Changes nothing on failure.
template <class... Fields>
bool consume_time_fields(std::string_view& text, const char* pattern, Fields&... fields) {
    std::ispanstream stream(text);
    if (!(stream >> chrono::parse(pattern, fields...))) {
        return false;
    }
    text.remove_prefix(text.size() - stream.rdbuf()->in_avail());
    return true;
}

struct ParsedTime {
    chrono::local_days date;
    std::optional<chrono::nanoseconds> time_of_day;
    std::optional<chrono::minutes> utc_offset;
};

ParsedTime parse_time(std::string_view text) {
    const auto require = [&](bool is_valid) {
        if (!is_valid) {
            throw Error(std::format("'{}' is not a time such as 2024-06-21T15:30+02:00", text));
        }
    };
    const std::string lower_case = to_lower_case(text);
    std::string_view rest = lower_case;
    chrono::year_month month{};
    chrono::day day{};
    require(text.find('-') == 4 && consume_time_fields(rest, "%Y-%m", month) &&
            consume_time_fields(rest, "-%d", day));
    if (!(month / day).ok()) {
        throw Error(std::format("'{}': that month has no day {}", text, unsigned(day)));
    }
    ParsedTime parsed{chrono::local_days(month / day)};
    if (rest.empty()) {
        return parsed;
    }
    require(rest.front() == 't' || rest.front() == ' ');
    rest.remove_prefix(1);
    chrono::nanoseconds& time = parsed.time_of_day.emplace();
    require(consume_time_fields(rest, "%T", time) || consume_time_fields(rest, "%R", time));
    if (rest == "z") {
        parsed.utc_offset = chrono::minutes(0);
    } else if (!rest.empty()) {
        // An offset alone is not a parsable type, so it follows a constant hour.
        const std::string hour_and_offset = std::format("00{}", rest);
        require(rest.front() == '+' || rest.front() == '-');
        rest = hour_and_offset;
        chrono::hours hour{};
        require(consume_time_fields(rest, rest.contains(':') ? "%H%Ez" : "%H%z", hour,
                                    parsed.utc_offset.emplace()) &&
                rest.empty());
    }
    return parsed;
}

double find_zone_offset_seconds(std::string_view text, chrono::local_seconds time,
                                std::string_view time_zone) {
    if (time_zone.empty()) {
        throw Error(std::format(
            "'{}' has no time zone; add Z for UTC, an offset such as +02:00, or --time-zone",
            text));
    }
    const chrono::local_info info = find_time_zone(time_zone).get_info(time);
    if (info.result != chrono::local_info::unique) {
        throw Error(std::format(
            "'{}' {} in {}, whose clocks change then; add an offset such as +02:00", text,
            info.result == chrono::local_info::ambiguous ? "occurs twice" : "does not exist",
            time_zone));
    }
    return double(info.first.offset.count());
}

void assign_time(PlaceAndTime& observer, std::string_view text) {
    const ParsedTime parsed = parse_time(text);
    const chrono::local_seconds midnight = parsed.date;
    const auto midnight_seconds = double(midnight.time_since_epoch().count());
    if (!parsed.time_of_day) {
        const double solar_offset = observer.longitude_degrees * seconds_per_degree;
        observer.unix_seconds = midnight_seconds + seconds_per_day / 2 - solar_offset;
        // Near the date line, a zone's calendar may be a day ahead of the longitude's.
        const double clock_lead = get_utc_offset_seconds(observer) - solar_offset;
        observer.unix_seconds -= std::round(clock_lead / seconds_per_day) * seconds_per_day;
        return;
    }
    observer.unix_seconds =
        midnight_seconds + chrono::duration<double>(*parsed.time_of_day).count();
    if (parsed.utc_offset) {
        observer.utc_offset_seconds = int(chrono::seconds(*parsed.utc_offset).count());
        observer.unix_seconds -= *observer.utc_offset_seconds;
    } else {
        observer.unix_seconds -= find_zone_offset_seconds(
            text, midnight + chrono::floor<chrono::seconds>(*parsed.time_of_day),
            observer.time_zone);
    }
}

}  // namespace

int get_utc_offset_seconds(const PlaceAndTime& observer) {
    if (!observer.time_zone.empty()) {
        const chrono::time_zone& zone = find_time_zone(observer.time_zone);
        return int(zone.get_info(to_time_point(observer.unix_seconds)).offset.count());
    }
    return observer.utc_offset_seconds.value_or(int(std::lround(observer.longitude_degrees / 15)) *
                                                3600);
}

PlaceAndTime resolve_place_and_time(std::string_view text,
                                    const std::optional<Location>& default_location,
                                    std::string_view time_zone) {
    const std::vector<std::string_view> fields = split_list(text, ',');
    if (fields.size() != 1 && fields.size() != 3) {
        throw Error(std::format(
            "'{}' is not LATITUDE,LONGITUDE,TIME, such as 48.86,2.35,2024-06-21T15:30+02:00",
            text));
    }
    const Location location = fields.size() == 3
                                  ? Location{parse_number(fields[0]), parse_number(fields[1])}
                                  : default_location.value_or(Location{});
    if (std::abs(location.latitude_degrees) > 90 || std::abs(location.longitude_degrees) > 180) {
        throw Error(std::format(
            "'{}': latitude comes first, from -90 to 90, then longitude, from -180 to 180", text));
    }
    PlaceAndTime observer{location.latitude_degrees, location.longitude_degrees};
    if (!time_zone.empty()) {
        // The database owns this copy of the name until the program ends.
        observer.time_zone = find_time_zone(time_zone).name();
    }
    assign_time(observer, fields.back());
    if (fields.size() == 1 && !default_location) {
        throw Error(std::format(
            "'{}': the scene has no location; give LATITUDE,LONGITUDE,TIME, or --crs", text));
    }
    return observer;
}

PlaceAndTime parse_place_and_time(std::string_view text) {
    return resolve_place_and_time(text, std::nullopt, {});
}

std::string format_local_time(const PlaceAndTime& observer) {
    const int offset_minutes = get_utc_offset_seconds(observer) / 60;
    return std::format("{:%FT%T}{}{:02}:{:02}",
                       to_time_point(observer.unix_seconds) + chrono::minutes(offset_minutes),
                       offset_minutes < 0 ? '-' : '+', std::abs(offset_minutes) / 60,
                       std::abs(offset_minutes) % 60);
}

}  // namespace sunlit
