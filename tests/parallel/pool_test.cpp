#include "parallel/pool.hpp"

#include <gtest/gtest.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <chrono>
#include <set>
#include <sunlit/sunlit.hpp>
#include <thread>

namespace sunlit::test {
namespace {

TEST(Pool, HandsOutEachIndexOnce) {
    std::vector<std::atomic<int>> calls(1000);
    parallel::with_threads(5, [&] {
        EXPECT_EQ(parallel::get_concurrency(), 5);
        parallel::for_each(calls.size(), [&](std::size_t i) { ++calls[i]; });
        parallel::for_each_dynamic(calls.size(), [&](const parallel::NextIndex& next) {
            for (std::size_t i = 0; next(i);) {
                ++calls[i];
            }
        });
    });
    EXPECT_EQ(std::count(calls.begin(), calls.end(), 2), 1000);
}

TEST(Pool, LetsAThreadThatWaitsInARecursionHelpDeeperDown) {
    // The caller's own job ends at once, and the other thread's two branches wait for each other.
    const std::thread::id caller = std::this_thread::get_id();
    std::atomic<int> started{0};
    std::atomic<int> branches{0};
    const auto meets_another = [](std::atomic<int>& arrivals) {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
        for (++arrivals; arrivals < 2 && std::chrono::steady_clock::now() < deadline;) {
            std::this_thread::yield();
        }
        EXPECT_EQ(arrivals, 2);
    };
    parallel::with_threads(2, [&] {
        parallel::for_each(2, [&](std::size_t) {
            meets_another(started);
            if (std::this_thread::get_id() != caller) {
                parallel::for_each_branch(2, [&](std::size_t) { meets_another(branches); });
            }
        });
    });
    EXPECT_EQ(branches, 2);
}

TEST(Pool, CarriesAJobsExceptionToTheCaller) {
    const auto job = [](std::size_t i) {
        if (i == 77) {
            throw Error("77");
        }
    };
    EXPECT_THROW(parallel::for_each(100, job), Error);
}

TEST(HostArena, OfOneThreadKeepsARenderOnTheCallingThread) {
    const PreparedScene scene(load(SUNLIT_SOURCE_DIR "/data/teapot.obj"));
    std::set<std::thread::id> threads;
    const auto note_thread = [&](double /*fraction*/) {
        threads.insert(std::this_thread::get_id());
        return true;
    };
    tbb::task_arena(1).execute(
        [&] { render(scene, {.preset = Preset::plain}, RenderControl{note_thread}); });
    EXPECT_EQ(threads, std::set{std::this_thread::get_id()});
}

TEST(HostArena, MayRenderOneSceneFromItsOwnParallelLoop) {
    const Scene teapot = load(SUNLIT_SOURCE_DIR "/data/teapot.obj");
    const RenderOptions options{.width = 96, .height = 54};
    const Image alone = render(PreparedScene(teapot), options);
    // Its normals are not smoothed yet, so the renders race to do that.
    const PreparedScene shared(teapot);
    tbb::parallel_for(0, 8, [&](int) { EXPECT_EQ(render(shared, options).pixels, alone.pixels); });
}

}  // namespace
}  // namespace sunlit::test
