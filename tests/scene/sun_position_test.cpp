#include <gmock/gmock.h>

#include <sunlit/error.hpp>
#include <sunlit/solar.hpp>

namespace sunlit {
namespace {

void expect_sun(const char* text, double azimuth, double elevation) {
    const SunAngles sun = sun_angles(parse_place_and_time(text));
    EXPECT_NEAR(sun.azimuth_degrees.value(), azimuth, 0.02) << text;
    EXPECT_NEAR(sun.elevation_degrees.value(), elevation, 0.02) << text;
}

// Reda and Andreas, Solar Position Algorithm for Solar Radiation Applications, NREL/TP-560-34302.
TEST(Solar, MatchesTheExampleThatNrelPublishes) {
    expect_sun("39.742476,-105.1786,2003-10-17T12:30:30-07:00", 194.34024, 90 - 50.11162);
}

// Computed with PyEphem 4.1.4, at 1010 mbar and 10 degrees Celsius.
TEST(Solar, MatchesAnEphemerisAroundTheWorld) {
    expect_sun("-33.87,151.21,2025-01-15T22:00Z", 93.2193, 34.9690);
    expect_sun("64.15,-21.94,2024-06-21T22:00Z", 312.9344, 6.6743);
    expect_sun("-0.18,-78.47,1950-09-01T14:00Z", 78.7362, 40.9556);
    expect_sun("35.68,139.69,2090-12-21T06:00Z", 226.6353, 14.2672);
    expect_sun("-77.85,166.67,2000-12-21T12:00Z", 192.0627, 11.6463);
}

TEST(Solar, ReadsEverySpellingOfOneInstant) {
    for (const std::string time :
         {"2024-06-21T12:00Z", "2024-06-21 14:00:00+02:00", "2024-06-21",
          "2024-06-21T06:30:00.000-0530", "2024-06-22T00:00+12", "2024-06-21t12:00:00z"}) {
        EXPECT_EQ(parse_place_and_time("+51.5, 0, " + time).unix_seconds, 1718971200) << time;
    }
}

TEST(Solar, RejectsInvalidOrAmbiguousTimes) {
    for (const auto& entry : {std::pair{"0,0,2024-06-21T12:00", "no time zone"},
                              {"0,0,2023-02-29", "no day 29"},
                              {"0,0,21-06-24", "not a time"},
                              {"0,0,2024-06-21T25:00Z", "not a time"},
                              {"139,35,2024-06-21", "latitude comes first"},
                              {"48,86,2,35,2024-06-21", "LATITUDE,LONGITUDE,TIME"}}) {
        EXPECT_THAT([&] { parse_place_and_time(entry.first); },
                    testing::ThrowsMessage<Error>(testing::HasSubstr(entry.second)));
    }
}

TEST(Solar, ADayRunsFromHorizonToHorizon) {
    const PlaceAndTime solstice = parse_place_and_time("50,170,2024-06-21T23:00+12:00");
    EXPECT_NEAR(sun_during_day(solstice, 0).elevation_degrees.value(), 0, 0.6);
    EXPECT_LT(sun_during_day(solstice, 0).azimuth_degrees.value(), 90);
    EXPECT_NEAR(sun_during_day(solstice, 0.5).elevation_degrees.value(), 90 - 50 + 23.44, 0.02);
    EXPECT_NEAR(sun_during_day(solstice, 0.5).azimuth_degrees.value(), 180, 0.05);
    EXPECT_NEAR(sun_during_day(solstice, 1).elevation_degrees.value(), 0, 0.6);
    EXPECT_THROW(sun_during_day(parse_place_and_time("80,0,2024-12-21"), 0.5), Error);
}

TEST(Solar, DaylightIsOnTheCalendarDayOfTheLocalClock) {
    for (const char* text :
         {"-36.85,174.76,2024-03-21T00:20+13:00", "-13.8,-171.8,2024-03-21",
          "-13.8,-171.8,2024-03-21T08:00+13:00", "40,-4,2024-03-21T23:59+01:00"}) {
        EXPECT_THAT(format_local_time(compute_daylight_time(parse_place_and_time(text), 0.5)),
                    testing::StartsWith("2024-03-21T1"));
    }
}

TEST(Solar, ATimeZoneSuppliesTheOffset) {
    const auto resolve = [](const char* text, const char* time_zone = "Europe/Paris") {
        return format_local_time(resolve_place_and_time(text, Location{48.86, 0}, time_zone));
    };
    EXPECT_EQ(resolve("2024-06-21T15:30"), "2024-06-21T15:30:00+02:00");
    EXPECT_EQ(resolve("2024-12-21 15:30"), "2024-12-21T15:30:00+01:00");
    EXPECT_EQ(resolve("2024-06-21T12:00Z"), "2024-06-21T14:00:00+02:00");
    EXPECT_EQ(resolve("2024-06-21T12:00", "America/St_Johns"), "2024-06-21T12:00:00-02:30");
    EXPECT_EQ(resolve("-14,-165,2024-04-05", "Pacific/Apia"), "2024-04-05T12:00:00+13:00");
    using testing::HasSubstr;
    using testing::ThrowsMessage;
    EXPECT_THAT([&] { resolve("2024-03-31T02:30"); }, ThrowsMessage<Error>(HasSubstr("not exist")));
    EXPECT_THAT([&] { resolve("2024-10-27T02:30"); }, ThrowsMessage<Error>(HasSubstr("twice")));
    EXPECT_THAT([&] { resolve("2024-10-27", "Paris"); },
                ThrowsMessage<Error>(HasSubstr("'Paris'")));
    EXPECT_THAT([] { parse_place_and_time("2024-10-27"); },
                ThrowsMessage<Error>(HasSubstr("no location")));
}

}  // namespace
}  // namespace sunlit
