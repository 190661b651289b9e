#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "tests/io/raster/raster_fixture.hpp"

namespace sunlit::test {
namespace {

/// Counts and closes the connections to a loopback port.
class LoopbackServer {
public:
    LoopbackServer() : descriptor_(socket(AF_INET, SOCK_STREAM, 0)) {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* const generic_address = reinterpret_cast<sockaddr*>(&address);
        EXPECT_EQ(bind(descriptor_, generic_address, size), 0);
        listen(descriptor_, 16);
        getsockname(descriptor_, generic_address, &size);
        url = std::format("http://127.0.0.1:{}", ntohs(address.sin_port));
        thread_ = std::jthread([this](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                if (pollfd request{descriptor_, POLLIN}; poll(&request, 1, 10) > 0) {
                    ++connection_count;
                    close(accept(descriptor_, nullptr, nullptr));
                }
            }
            close(descriptor_);
        });
    }

    std::string url;
    std::atomic<int> connection_count = 0;

private:
    int descriptor_;
    std::jthread thread_;
};

std::string make_vrt(std::string_view source, int side = 2) {
    return std::format(
        R"(<VRTDataset rasterXSize="2" rasterYSize="2"><VRTRasterBand dataType="Float32" band="1">
           <SimpleSource><SourceFilename relativeToVRT="1">{0}</SourceFilename>
           <SrcRect xOff="0" yOff="0" xSize="{1}" ySize="{1}"/>
           <DstRect xOff="0" yOff="0" xSize="2" ySize="2"/></SimpleSource>
           </VRTRasterBand></VRTDataset>)",
        source, side);
}

class LocalAccess : public RasterFixture {
protected:
    LocalAccess() {
        // As in a program that uses GDAL itself, with its network drivers.
        GDALAllRegister();
        setenv("no_proxy", "*", 1);  // NOLINT(concurrency-mt-unsafe)
    }

    LoopbackServer server;
};

TEST_F(LocalAccess, AMosaicOfLocalFilesIsRead) {
    const auto tile = write_raster("tile.tif", {});
    write_text("inner.vrt", make_vrt("tile.tif"));
    const auto mosaic = write_text("outer.vrt", make_vrt("inner.vrt"));
    EXPECT_THAT(load_map(mosaic).grid->values, testing::ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(list_dependencies(mosaic), testing::Contains(canonical(tile)));
    EXPECT_NE(get_load_error(write_text("loop.vrt", make_vrt("loop.vrt"))), "accepted");
}

TEST_F(LocalAccess, RemoteSourcesAreRejected) {
    for (const char* prefix :
         {"", "/vsicurl/", "/vsicurl_streaming/", "/vsizip//vsicurl/", "WMS:"}) {
        write_text("inner.vrt", make_vrt(prefix + server.url + "/dem.tif"));
        EXPECT_THAT(get_load_error(write_text("outer.vrt", make_vrt("inner.vrt"))),
                    testing::HasSubstr("is not a local file"));
    }
    const auto service =
        write_text("service.tif",
                   std::format("<GDAL_WMTS><GetCapabilitiesUrl>{}</GetCapabilitiesUrl></GDAL_WMTS>",
                               server.url));
    EXPECT_THAT(get_load_error(service), testing::HasSubstr("not a raster format"));
    EXPECT_THAT(get_load_error(write_text("a.vrt", make_vrt("service.tif"))),
                testing::HasSubstr("not a raster format"));
    const auto masked = write_raster("masked.tif", {});
    write_text("masked.tif.msk", make_vrt("/vsicurl/" + server.url + "/mask.tif"));
    EXPECT_THAT(get_load_error(masked), testing::HasSubstr("is not a local file"));
    EXPECT_EQ(server.connection_count, 0);
}

TEST_F(LocalAccess, AUrlInMetadataIsNotOpened) {
    const auto set_overview = [&](GDALDatasetH dataset) {
        GDALSetMetadataItem(dataset, "OVERVIEW_FILE",
                            ("/vsicurl/" + server.url + "/overview.tif").c_str(), "OVERVIEWS");
    };
    const auto tile = write_raster("tile.tif", {8, std::vector<double>(64, 7)});
    GDALDatasetH dataset = GDALOpen(tile.c_str(), GA_ReadOnly);
    set_overview(dataset);
    GDALClose(dataset);
    EXPECT_EQ(load_map(write_text("a.vrt", make_vrt("tile.tif", 8))).grid->values[0], 7);
    EXPECT_EQ(server.connection_count, 0);

    // GDAL by itself does follow that reference.
    dataset = GDALOpen(tile.c_str(), GA_ReadOnly);
    GDALGetOverviewCount(GDALGetRasterBand(dataset, 1));
    GDALClose(dataset);
    EXPECT_GT(server.connection_count, 0);
}

TEST_F(LocalAccess, ACrsCannotNameAUrl) {
    const auto file = write_raster("a.tif", {.geotransform = GeoTransform{5e5, 1, 0, 5e6, 0, -1}});
    EXPECT_THAT(get_load_error(file, {.crs = server.url}), testing::HasSubstr("is not a known"));
    // NOLINTBEGIN(concurrency-mt-unsafe)
    setenv("PROJ_NETWORK", "ON", 1);
    setenv("PROJ_NETWORK_ENDPOINT", server.url.c_str(), 1);
    const std::string crs =
        std::format("+proj=utm +zone=32 +ellps=bessel +nadgrids={}/grid.tif", server.url);
    EXPECT_THROW(merge_scenes({load(file, {.crs = "EPSG:25832"}), load(file, {.crs = crs})}),
                 Error);
    unsetenv("PROJ_NETWORK");
    // NOLINTEND(concurrency-mt-unsafe)
    EXPECT_EQ(server.connection_count, 0);
}

}  // namespace
}  // namespace sunlit::test
