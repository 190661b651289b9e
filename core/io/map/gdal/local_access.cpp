// Restricting GDAL to local files. A raster can name other sources in many ways (VRT sources, mask
// and overview files, metadata), and the host program may have registered network drivers. So the
// references are checked before opening, which gives a clear message, and the reading thread cannot
// create sockets, which covers what the check does not know. Neither changes GDAL's global state.
#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <cpl_string.h>
#include <gdal_frmts.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <format>
#include <future>
#include <mutex>
#include <set>

#include "core/base/text.hpp"
#include "core/io/map/gdal/module.hpp"

namespace sunlit::gdal {
namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, 13> local_drivers{"GTiff", "VRT",     "AAIGrid",     "PNG",
                                                    "JPEG",  "WEBP",    "JP2OpenJPEG", "HFA",
                                                    "DTED",  "SRTMHGT", "USGSDEM",     "EHdr"};

void register_local_drivers() {
    for (const auto register_driver :
         {GDALRegister_GTiff, GDALRegister_VRT, GDALRegister_AAIGrid, GDALRegister_PNG,
          GDALRegister_JPEG, GDALRegister_WEBP, GDALRegister_JP2OpenJPEG, GDALRegister_HFA,
          GDALRegister_DTED, GDALRegister_SRTMHGT, GDALRegister_USGSDEM, GDALRegister_EHdr}) {
        register_driver();
    }
}

/// Applies to the calling thread and the threads that it starts. Emulators have no seccomp, which
/// leaves the check of references.
void deny_sockets() {
    std::array<sock_filter, 4> instructions{
        {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog program{instructions.size(), instructions.data()};
    prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

class SourceCollector {
public:
    std::vector<fs::path> collect(const fs::path& root) {
        add_file(root, root.string());
        for (std::size_t index = 0; index < files_.size(); ++index) {
            inspect_file(fs::path(files_[index]), index == 0);
        }
        return files_;
    }

private:
    void add_file(const fs::path& file, std::string_view name) {
        // GDAL takes these names for a virtual file system, or for the text of a VRT.
        const bool is_virtual = name.starts_with("/vsi") || name.contains("<VRTDataset");
        if (std::error_code error; is_virtual || !fs::is_regular_file(file, error)) {
            throw Error(std::format("'{}' is not a local file; sunlit reads no other sources",
                                    make_printable(name, 200)));
        }
        if (visited_.insert(fs::canonical(file)).second) {
            files_.push_back(file);
        }
    }

    void inspect_file(const fs::path& file, bool is_root) {
        GDALDriverH driver =
            GDALIdentifyDriverEx(file.c_str(), GDAL_OF_RASTER, local_drivers.data(), nullptr);
        if (driver == nullptr) {
            throw Error(std::format(
                "{} is not a raster format that sunlit reads; save it as a GeoTIFF or PNG",
                is_root ? "this" : make_printable(file.string(), 200)));
        }
        if (GDALGetDriverShortName(driver) == std::string_view("VRT")) {
            const CPLXMLTreeCloser document(CPLParseXMLFile(file.c_str()));
            check_status(document != nullptr, "cannot parse the VRT");
            inspect_vrt(document.get(), fs::canonical(file).parent_path());
        }
        for (const char* const suffix : {".msk", ".MSK", ".ovr", ".OVR"}) {
            const std::string sidecar = file.string() + suffix;
            if (std::error_code error; fs::exists(sidecar, error)) {
                add_file(sidecar, sidecar);
            }
        }
    }

    /// GDAL ignores case, and accepts an attribute in place of an element.
    void inspect_vrt(CPLXMLNode* first, const fs::path& directory) {
        for (CPLXMLNode* node = first; node != nullptr; node = node->psNext) {
            const std::string name = node->eType == CXT_Text ? "" : to_lower_case(node->pszValue);
            const std::string_view value = CPLGetXMLValue(node, nullptr, "");
            if (name == "subclass" && value != "VRTSourcedRasterBand") {
                throw Error(std::format(
                    "a {} is not a plain mosaic; convert it to a GeoTIFF with gdal_translate",
                    make_printable(value)));
            }
            if (name == "sourcefilename" || name == "sourcedataset") {
                const bool is_relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", "0"));
                add_file(is_relative ? directory / value : fs::path(value), value);
            }
            inspect_vrt(node->psChild, directory);
        }
    }

    std::vector<fs::path> files_;
    std::set<fs::path> visited_;
};

}  // namespace

QuietScope::QuietScope() {
    static std::once_flag once;
    std::call_once(once, register_local_drivers);
    CPLPushErrorHandler(CPLQuietErrorHandler);
    CPLErrorReset();
}

QuietScope::~QuietScope() { CPLPopErrorHandler(); }

void check_status(bool succeeded, std::string_view problem) {
    if (!succeeded) {
        const std::string_view cause = CPLGetLastErrorMsg();
        throw Error(cause.empty() ? std::string(problem)
                                  : std::format("{} ({})", problem, make_printable(cause, 240)));
    }
}

void run_offline(const std::function<void()>& job) {
    std::async(std::launch::async, [&] {
        deny_sockets();
        const QuietScope scope;
        CPLSetThreadLocalConfigOption("GTIFF_REPORT_COMPD_CS", "YES");
        CPLSetThreadLocalConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "YES");
        // GDAL's shared thread pool would be outside the filter, or inherit it.
        CPLSetThreadLocalConfigOption("GDAL_NUM_THREADS", "1");
        // Listing the directory for each file would make a batch quadratic.
        CPLSetThreadLocalConfigOption("GDAL_DISABLE_READDIR_ON_OPEN", "YES");
        job();
    }).get();
}

std::vector<fs::path> list_local_sources(const fs::path& file) {
    return SourceCollector().collect(file);
}

Dataset open_dataset(const fs::path& file) {
    Dataset dataset(GDALOpenEx(file.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR,
                               local_drivers.data(), nullptr, nullptr));
    check_status(dataset && GDALGetRasterCount(dataset.get()) > 0, "cannot open this raster");
    return dataset;
}

}  // namespace sunlit::gdal
