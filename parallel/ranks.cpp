// Rank 0 works like the others, while a thread of its own answers their requests. Only one thread
// of a process is inside MPI at a time.
#include "parallel/ranks.hpp"

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <new>
#include <numeric>
#include <string>
#include <sunlit/error.hpp>
#include <thread>

namespace sunlit::parallel {
namespace {

/// Each message but `buffer` holds one number.
enum Tag : std::uint8_t { request_tag, task_tag, result_tag, buffer_tag, finished_tag, failed_tag };

void send_number(std::uint64_t number, int rank, Tag tag) {
    MPI_Send(&number, 1, MPI_UINT64_T, rank, tag, MPI_COMM_WORLD);
}

std::uint64_t receive_number(int rank, int tag) {
    std::uint64_t number = 0;
    MPI_Recv(&number, 1, MPI_UINT64_T, rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return number;
}

/// MPI's own waits spin, which would take a core from the threads that render. Waking costs
/// something too, so the sleeps grow with the wait: a long task is answered about 1% late.
template <class IsReady>
void wait_until(const IsReady& is_ready) {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    while (!is_ready()) {
        const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
        std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited / 50, 100us, 5ms));
    }
}

MPI_Status await_message() {
    MPI_Status status;
    wait_until([&] {
        int arrived = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status);
        return arrived != 0;
    });
    return status;
}

int reduce_minimum(int local) {
    int minimum = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(&local, &minimum, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    wait_until([&] {
        int done = 0;
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        return done != 0;
    });
    return minimum;
}

void serve_requests(int client_count, std::size_t count, std::atomic<std::size_t>& next_task,
                    const Ranks::Destination& destination) {
    while (client_count > 0) {
        const MPI_Status message = await_message();
        const int client = message.MPI_SOURCE;
        const std::uint64_t task = receive_number(client, message.MPI_TAG);
        if (message.MPI_TAG == request_tag) {
            send_number(next_task++, client, task_tag);
        } else if (message.MPI_TAG == result_tag) {
            for (const std::span<std::uint8_t> buffer : destination(task)) {
                MPI_Recv(buffer.data(), static_cast<int>(buffer.size()), MPI_BYTE, client,
                         buffer_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            }
        } else {
            --client_count;
            if (message.MPI_TAG == failed_tag) {
                next_task = count;
            }
        }
    }
}

void work_as_server(int client_count, std::size_t count, const Ranks::Worker& worker,
                    const Ranks::Destination& destination) {
    std::atomic<std::size_t> next_task{0};
    const std::jthread server([&] { serve_requests(client_count, count, next_task, destination); });
    const NextIndex next = [&](std::size_t& task) {
        task = next_task++;
        return task < count;
    };
    try {
        worker(next, [&](std::size_t task, const Ranks::Buffers& result) {
            const Ranks::Buffers targets = destination(task);
            for (std::size_t buffer = 0; buffer < result.size(); ++buffer) {
                std::copy(result[buffer].begin(), result[buffer].end(), targets[buffer].begin());
            }
        });
    } catch (...) {
        next_task = count;
        throw;
    }
}

void work_as_client(std::size_t count, const Ranks::Worker& worker) {
    const NextIndex next = [&](std::size_t& task) {
        send_number(0, 0, request_tag);
        task = receive_number(0, task_tag);
        return task < count;
    };
    try {
        worker(next, [](std::size_t task, const Ranks::Buffers& result) {
            send_number(task, 0, result_tag);
            for (const std::span<std::uint8_t> buffer : result) {
                MPI_Send(buffer.data(), static_cast<int>(buffer.size()), MPI_BYTE, 0, buffer_tag,
                         MPI_COMM_WORLD);
            }
        });
    } catch (...) {
        send_number(0, 0, failed_tag);
        throw;
    }
    send_number(0, 0, finished_tag);
}

}  // namespace

Ranks::Ranks(int& argc, char**& argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    supports_threads_ = provided >= MPI_THREAD_SERIALIZED;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

Ranks::~Ranks() { MPI_Finalize(); }

void Ranks::check_thread_level() const {
    if (is_true_on_any(!supports_threads_)) {
        throw Error(
            "this MPI library does not provide MPI_THREAD_SERIALIZED, which sunlit-mpi needs; use "
            "one built with thread support");
    }
}

bool Ranks::is_true_on_any(bool value) const { return reduce_minimum(value ? 0 : 1) == 0; }

void Ranks::run_collectively(const std::function<void()>& step) const {
    constexpr int out_of_memory = -1;
    int failed_rank = size_;
    std::string message;
    try {
        step();
    } catch (const std::bad_alloc&) {
        failed_rank = out_of_memory;
    } catch (const std::exception& error) {
        failed_rank = rank_;
        message = error.what();
    }
    failed_rank = reduce_minimum(failed_rank);
    if (failed_rank == out_of_memory) {
        throw std::bad_alloc();
    }
    if (failed_rank < size_) {
        int length = static_cast<int>(message.size());
        MPI_Bcast(&length, 1, MPI_INT, failed_rank, MPI_COMM_WORLD);
        message.resize(length);
        MPI_Bcast(message.data(), length, MPI_CHAR, failed_rank, MPI_COMM_WORLD);
        throw Error(message);
    }
}

void Ranks::for_each_dynamic(std::size_t count, const Worker& worker,
                             const Destination& destination) const {
    run_collectively([&] {
        if (is_first()) {
            work_as_server(size_ - 1, count, worker, destination);
        } else {
            work_as_client(count, worker);
        }
    });
}

void Ranks::gather_bytes(std::span<const std::byte> local,
                         const std::function<void*(std::size_t)>& allocate) const {
    const int local_size = static_cast<int>(local.size());
    std::vector<int> sizes(size_);
    MPI_Gather(&local_size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
    std::vector<int> starts(size_);
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
    MPI_Gatherv(local.data(), local_size, MPI_BYTE, allocate(starts.back() + sizes.back()),
                sizes.data(), starts.data(), MPI_BYTE, 0, MPI_COMM_WORLD);
}

}  // namespace sunlit::parallel
