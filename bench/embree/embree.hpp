// What differs between Embree 3 and Embree 4.
#pragma once

#if SUNLIT_EMBREE_MAJOR == 3
#include <embree3/rtcore.h>
#else
#include <embree4/rtcore.h>
#endif

namespace sunlit::bench {

/// Traces one scene's rays, in whichever packet type it is handed.
class EmbreeTracer {
public:
#if SUNLIT_EMBREE_MAJOR == 3
    EmbreeTracer(RTCScene scene, bool coherent) : scene_(scene) {
        rtcInitIntersectContext(&context_);
        context_.flags =
            coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
    }
    void intersect(RTCRayHit& ray) { rtcIntersect1(scene_, &context_, &ray); }
    void occluded(RTCRay& ray) { rtcOccluded1(scene_, &context_, &ray); }
    void intersect(const int* valid, RTCRayHit8& rays) {
        rtcIntersect8(valid, scene_, &context_, &rays);
    }
    void occluded(const int* valid, RTCRay8& rays) {
        rtcOccluded8(valid, scene_, &context_, &rays);
    }
    void intersect(const int* valid, RTCRayHit16& rays) {
        rtcIntersect16(valid, scene_, &context_, &rays);
    }
    void occluded(const int* valid, RTCRay16& rays) {
        rtcOccluded16(valid, scene_, &context_, &rays);
    }

    template <class Packet>
    void intersect_stream(Packet* packets, int lanes, int count) {
        rtcIntersectNM(scene_, &context_, reinterpret_cast<RTCRayHitN*>(packets), lanes, count,
                       sizeof(Packet));
    }
    template <class Packet>
    void occlude_stream(Packet* packets, int lanes, int count) {
        rtcOccludedNM(scene_, &context_, reinterpret_cast<RTCRayN*>(packets), lanes, count,
                      sizeof(Packet));
    }

private:
    RTCIntersectContext context_;
#else
    EmbreeTracer(RTCScene scene, bool coherent) : scene_(scene) {
        rtcInitIntersectArguments(&nearest_);
        rtcInitOccludedArguments(&occluded_);
        nearest_.flags = occluded_.flags =
            coherent ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT;
    }
    void intersect(RTCRayHit& ray) { rtcIntersect1(scene_, &ray, &nearest_); }
    void occluded(RTCRay& ray) { rtcOccluded1(scene_, &ray, &occluded_); }
    void intersect(const int* valid, RTCRayHit8& rays) {
        rtcIntersect8(valid, scene_, &rays, &nearest_);
    }
    void occluded(const int* valid, RTCRay8& rays) {
        rtcOccluded8(valid, scene_, &rays, &occluded_);
    }
    void intersect(const int* valid, RTCRayHit16& rays) {
        rtcIntersect16(valid, scene_, &rays, &nearest_);
    }
    void occluded(const int* valid, RTCRay16& rays) {
        rtcOccluded16(valid, scene_, &rays, &occluded_);
    }

private:
    RTCIntersectArguments nearest_;
    RTCOccludedArguments occluded_;
#endif
    RTCScene scene_;
};

}  // namespace sunlit::bench
