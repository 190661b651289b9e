// Embree as a ReferenceRenderer; compiled once for each of its major versions.
#include <map>

#include "bench/embree/embree_frame.hpp"
#include "bench/embree/embree_queries.hpp"

namespace sunlit::bench {
namespace {

struct Mode {
    void (*render)(RTCScene, std::span<const NormalMatrix>, bool, const ReferenceFrame&,
                   std::uint8_t*);
    bool coherent;
};

const std::map<std::string, Mode>& get_frame_modes() {
    static const std::map<std::string, Mode> modes{
        {"single", {EmbreeFrame<8, 1, Calls::single>::render, false}},
        {"hybrid8", {EmbreeFrame<8, 1, Calls::packet>::render, false}},
        {"coherent8", {EmbreeFrame<8, 1, Calls::packet>::render, true}},
#if defined(__AVX512F__)
        {"hybrid16", {EmbreeFrame<16, 1, Calls::packet>::render, false}},
        {"coherent16", {EmbreeFrame<16, 1, Calls::packet>::render, true}},
#endif
#if SUNLIT_EMBREE_MAJOR == 3
        {"stream64", {EmbreeFrame<simd::width, 64 / simd::width, Calls::stream>::render, true}},
        {"stream256", {EmbreeFrame<simd::width, 256 / simd::width, Calls::stream>::render, true}},
#endif
    };
    return modes;
}

class EmbreeScene final : public ReferenceScene {
public:
    EmbreeScene(const Scene& scene, BuildQuality quality)
        : quality_(static_cast<RTCBuildQuality>(quality)), scene_(make_scene()) {
        std::map<const Mesh*, RTCScene> prototypes;
        for (const Object& object : scene.objects) {
            const Mesh& mesh = *std::get<std::shared_ptr<const Mesh>>(object.geometry);
            const Transform& t = object.transform;
            normal_matrices_.push_back({to_float3(t.normal({1, 0, 0})),
                                        to_float3(t.normal({0, 1, 0})),
                                        to_float3(t.normal({0, 0, 1}))});
            if (t == Transform{}) {
                attach_mesh(scene_, mesh);
                continue;
            }
            RTCScene& prototype = prototypes[&mesh];
            if (prototype == nullptr) {
                prototype = make_scene();
                attach_mesh(prototype, mesh);
                rtcCommitScene(prototype);
            }
            RTCGeometry instance = rtcNewGeometry(get_device(), RTC_GEOMETRY_TYPE_INSTANCE);
            const Float3 columns[] = {to_float3(t.x), to_float3(t.y), to_float3(t.z),
                                      to_float3(t.translation)};
            rtcSetGeometryInstancedScene(instance, prototype);
            rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
            attach_geometry(scene_, instance);
        }
        rtcCommitScene(scene_);
        for (const auto& [mesh, prototype] : prototypes) {
            rtcReleaseScene(prototype);
        }
        if (prototypes.empty()) {
            normal_matrices_.clear();
        }
    }
    EmbreeScene(const EmbreeScene&) = delete;
    EmbreeScene& operator=(const EmbreeScene&) = delete;
    ~EmbreeScene() override { rtcReleaseScene(scene_); }

    [[nodiscard]] std::vector<std::string> get_modes() const override {
        std::vector<std::string> names;
        for (const auto& entry : get_frame_modes()) {
            names.push_back(entry.first);
        }
        return names;
    }

    void render(const std::string& mode, const ReferenceFrame& frame,
                std::uint8_t* gray) const override {
        const Mode& selected = get_frame_modes().at(mode);
        selected.render(scene_, normal_matrices_, selected.coherent, frame, gray);
    }

    [[nodiscard]] std::vector<std::string> get_query_modes() const override {
        return {"single", "packet"};
    }

    void query(const std::string& mode, std::span<const Ray> rays, Hit* hits,
               std::uint8_t* blocked) const override {
        const auto trace = mode == "single" ? query_single_rays : query_packets;
        tbb::parallel_for(tbb::blocked_range<std::size_t>(0, rays.size(), 4096),
                          [&](const auto& range) {
                              const std::size_t first = range.begin();
                              trace(EmbreeTracer(scene_, false), rays.subspan(first, range.size()),
                                    hits == nullptr ? nullptr : hits + first,
                                    blocked == nullptr ? nullptr : blocked + first);
                          });
    }

private:
    static RTCDevice get_device() {
        static RTCDevice device = rtcNewDevice(nullptr);
        return device;
    }

    [[nodiscard]] RTCScene make_scene() const {
        RTCScene scene = rtcNewScene(get_device());
        rtcSetSceneBuildQuality(scene, quality_);
        if (quality_ == RTC_BUILD_QUALITY_LOW) {
            // Only a dynamic scene gets the Morton builder, which is the fastest.
            rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC);
        }
        return scene;
    }

    static void attach_geometry(RTCScene scene, RTCGeometry geometry) {
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene, geometry);
        rtcReleaseGeometry(geometry);
    }

    void attach_mesh(RTCScene scene, const Mesh& mesh) const {
        RTCGeometry geometry = mesh.triangles.empty() ? make_spheres(get_device(), mesh)
                                                      : make_triangles(get_device(), mesh);
        rtcSetGeometryBuildQuality(geometry, quality_);
        attach_geometry(scene, geometry);
    }

    static RTCGeometry make_triangles(RTCDevice device, const Mesh& mesh) {
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   mesh.positions.data(), 0, sizeof(Float3), mesh.positions.size());
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   mesh.triangles.data(), 0, sizeof(Triangle),
                                   mesh.triangles.size());
        return geometry;
    }

    static RTCGeometry make_spheres(RTCDevice device, const Mesh& mesh) {
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
        using Sphere = std::array<float, 4>;
        auto* sphere = static_cast<Sphere*>(
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4,
                                    sizeof(Sphere), mesh.positions.size()));
        for (const Float3& center : mesh.positions) {
            *sphere++ = {center[0], center[1], center[2], static_cast<float>(mesh.point_radius)};
        }
        return geometry;
    }

    RTCBuildQuality quality_;
    RTCScene scene_;
    /// By geometry ID; empty if there are no instances.
    std::vector<NormalMatrix> normal_matrices_;
};

}  // namespace
}  // namespace sunlit::bench

extern "C" [[gnu::visibility("default")]] void sunlit_describe_renderer(
    sunlit::bench::ReferenceRenderer& reference) {
    using namespace sunlit::bench;
    reference.name = "Embree " RTC_VERSION_STRING;
    reference.build = [](const sunlit::Scene& scene,
                         BuildQuality quality) -> std::unique_ptr<ReferenceScene> {
        return std::make_unique<EmbreeScene>(scene, quality);
    };
}
