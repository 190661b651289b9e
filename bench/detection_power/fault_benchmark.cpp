// Benchmarks with a fault of known size, on which `sunlit compare` is measured. The program's file
// name gives the size in percent, after an equals sign, so that both sides have identical code.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

namespace {

/// The unit of work is to sort one block: unpredictable branches, on data that exceeds the L1
/// cache.
using Block = std::array<unsigned, 128>;
constexpr int block_count = 800;
constexpr int thread_count = 2;

std::vector<Block> blocks(block_count);
double fault_fraction = 0;

/// Sorts copies of blocks until `next` reaches `end`.
void sort_blocks(std::atomic<int>& next, int end) {
    for (int index = next++; index < end; index = next++) {
        Block block = blocks[index % block_count];
        std::ranges::sort(block);
        benchmark::DoNotOptimize(block);
    }
}

/// The calling thread only waits, so its CPU clock shows none of the work.
void sort_in_workers(int begin, int end) {
    std::atomic<int> next = begin;
    std::array<std::jthread, thread_count> workers;
    for (std::jthread& worker : workers) {
        worker = std::jthread([&] { sort_blocks(next, end); });
    }
}

void sort_in_caller(int end) {
    std::atomic<int> next = 0;
    sort_blocks(next, end);
}

int count_fault_blocks() { return static_cast<int>(std::lround(block_count * fault_fraction)); }

/// A chain of dependent multiplications, whose time does not depend on memory or branch prediction.
void add_arithmetic(benchmark::State& state) {
    const auto step_count = std::lround(4000 * (1 + fault_fraction));
    unsigned value = 1;
    for ([[maybe_unused]] auto iteration : state) {
        for (long step = 0; step < step_count; ++step) {
            value = value * value + 12345U;
        }
        benchmark::DoNotOptimize(value);
    }
}

void add_sorting(benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
        sort_in_caller(block_count + count_fault_blocks());
    }
}

void add_worker_work(benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
        sort_in_workers(0, block_count + count_fault_blocks());
    }
}

/// The work is unchanged, but part of it is serial. On two threads, a serial fraction f adds f to
/// the wall time.
void lose_parallelism(benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
        sort_in_caller(count_fault_blocks());
        sort_in_workers(count_fault_blocks(), block_count);
    }
}

BENCHMARK(add_arithmetic);
BENCHMARK(add_sorting);
BENCHMARK(add_worker_work)->UseRealTime();
BENCHMARK(lose_parallelism)->UseRealTime();

}  // namespace

int main(int argc, char** argv) {
    if (const char* const equals = std::strrchr(argv[0], '=')) {
        fault_fraction = std::strtod(equals + 1, nullptr) / 100;
    }
    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): both sides need equal data.
    for (Block& block : blocks) {
        std::ranges::generate(block, std::ref(random));
    }
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
