// Times sunlit against the fastest configuration of the reference renderers.
#pragma once

#include <functional>

#include "bench/embree/reference_renderer.hpp"

namespace sunlit::bench {

double measure_seconds(const std::function<void()>& job);

/// Interleaves the jobs, so that noise affects all alike, and returns each one's minimum in
/// seconds.
std::vector<double> measure_interleaved(const std::vector<std::function<void()>>& jobs,
                                        int round_count);

struct BuiltReference {
    /// Names the version and the build quality.
    std::string name;
    std::unique_ptr<ReferenceScene> scene;
};

/// Every renderer at every build quality, or only those whose name contains `filter`.
std::vector<BuiltReference> build_references(const Scene& scene, const std::string& filter = "");

using Jobs = std::vector<std::function<void()>>;

struct Comparison {
    /// One for each of sunlit's jobs.
    std::vector<double> sunlit_seconds;
    double reference_seconds;
    /// The renderer, build quality and mode that were fastest.
    std::string reference;
    /// The fraction of pixels that differ by more than 2 of 255.
    double differing_fraction;
};

/// Tries each reference in each mode, then interleaves the fastest with sunlit's frame and any
/// `extra_jobs`. The references always render the `plain` frame of the same view.
Comparison compare_frames(const PreparedScene& scene, const RenderOptions& options,
                          const std::vector<BuiltReference>& references, int round_count,
                          const Jobs& extra_jobs = {});

/// The same for ray queries. `differing_fraction` counts rays that disagree on hit or miss.
Comparison compare_queries(const std::vector<PreparedScene>& scenes, std::span<const Ray> rays,
                           bool nearest, const std::vector<BuiltReference>& references,
                           int round_count);

/// Prints the task, the case, both times in ms, their ratio and the other's name, with tabs
/// between.
void print_row(const std::string& task, const std::string& name, double sunlit_seconds,
               double other_seconds, const std::string& other);
/// The same for one of sunlit's jobs, with the fraction that differs.
void print_row(const std::string& task, const std::string& name, const Comparison& result,
               int entry = 0);

}  // namespace sunlit::bench
