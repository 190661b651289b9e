// A Google Benchmark program for the tests of `sunlit compare`. SAMPLE_SCALE multiplies the part of
// each benchmark that is meant to be measured, and SAMPLE_BANNER is printed around the run.
#include <benchmark/benchmark.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <thread>

namespace {

void multiply_integers(double scale) {
    unsigned value = 1;
    for (int step = 0; step < static_cast<int>(1e6 * scale); ++step) {
        benchmark::DoNotOptimize(value = value * value + 12345U);
    }
}

auto* register_loop(const char* name, const std::function<void(benchmark::State&)>& body) {
    return benchmark::RegisterBenchmark(name, [body](benchmark::State& state) {
        for ([[maybe_unused]] auto iteration : state) {
            body(state);
        }
    });
}

void register_manual_time(const char* name, double seconds, double work_scale) {
    register_loop(name, [=](benchmark::State& state) {
        multiply_integers(work_scale);
        state.SetIterationTime(seconds);
    })->UseManualTime();
}

/// The child outlives the timed region, and works whenever it receives a byte.
void run_with_server(benchmark::State& state, double scale) {
    std::array<int, 2> sockets{};
    socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data());
    char byte = 0;
    if (fork() == 0) {
        close(sockets[0]);
        while (recv(sockets[1], &byte, 1, 0) == 1) {
            multiply_integers(scale);
            send(sockets[1], &byte, 1, 0);
        }
        _exit(0);
    }
    for ([[maybe_unused]] auto iteration : state) {
        send(sockets[0], &byte, 1, 0);
        recv(sockets[0], &byte, 1, 0);
    }
    close(sockets[0]);
    close(sockets[1]);
    wait(nullptr);
}

void register_benchmarks(double scale) {
    register_manual_time("manual<int[2]>(a+b|c*){$^\\.?}", 0.1 * scale, 0);
    register_manual_time("manual", 0.1, scale);
    register_manual_time("manual", 0.2 * scale, 0);

    const auto run_worker = [scale](auto&) { const std::jthread worker(multiply_integers, scale); };
    register_loop("work_in_thread", run_worker);
    register_loop("work_in_thread", run_worker)->UseRealTime();
    register_loop("work_in_thread", run_worker)->Threads(2);
    register_loop("work_in_child", [scale](auto&) {
        if (fork() == 0) {
            multiply_integers(4 * scale);
            _exit(0);
        }
        wait(nullptr);
    })->MeasureProcessCPUTime();
    benchmark::RegisterBenchmark("work_in_server", run_with_server, scale);

    register_loop("paused", [=](benchmark::State& state) {
        multiply_integers(2);
        state.PauseTiming();
        run_worker(state);
        state.ResumeTiming();
    });
    register_loop("serial", [](auto&) { multiply_integers(1); });
    register_loop("sleeping", [scale](auto&) {
        multiply_integers(1);
        std::this_thread::sleep_for(std::chrono::duration<double>(0.02 * (scale - 1)));
    })->Iterations(4);
    register_loop("executable", [](auto&) {
        std::ofstream("executables", std::ios::app)
            << std::filesystem::read_symlink("/proc/self/exe").string() << '\n';
    })->Iterations(1);
}

}  // namespace

int main(int argc, char** argv) {
    // As BENCHMARK_MAIN does from release 1.9.3.
    if (const int flags = personality(0xffffffff);
        (flags & ADDR_NO_RANDOMIZE) == 0 && personality(flags | ADDR_NO_RANDOMIZE) != -1) {
        execv(argv[0], argv);
    }
    const char* const scale = std::getenv("SAMPLE_SCALE");
    const char* const banner = std::getenv("SAMPLE_BANNER");
    register_benchmarks(scale != nullptr ? std::strtod(scale, nullptr) : 1);
    if (banner != nullptr) {
        std::printf("%s", banner);
    }
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
    if (banner != nullptr) {
        std::printf("Done (process %d\n", getpid());
    }
}
