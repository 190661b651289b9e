// Sharing work among the processes of an MPI job. Every rank makes the same calls in the same
// order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "parallel/pool.hpp"

namespace sunlit::parallel {

/// Starts and ends MPI; a process has one.
class Ranks {
public:
    /// The buffers of one task's result, each under 2 GB.
    using Buffers = std::vector<std::span<std::uint8_t>>;
    /// Sends a task's result to rank 0.
    using SendResult = std::function<void(std::size_t task, const Buffers& result)>;
    using Worker = std::function<void(const NextIndex& next, const SendResult& send_result)>;
    /// Where on rank 0 a task's result belongs.
    using Destination = std::function<Buffers(std::size_t task)>;

    Ranks(int& argc, char**& argv);
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;
    ~Ranks();

    [[nodiscard]] bool is_first() const { return rank_ == 0; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// Throws Error on every rank unless MPI provides MPI_THREAD_SERIALIZED on all of them.
    void check_thread_level() const;

    /// Runs `step` on every rank and waits for all. If it throws on any, all throw: std::bad_alloc,
    /// or an Error with the message of the minimum such rank.
    void run_collectively(const std::function<void()>& step) const;

    /// Calls `worker` once on every rank, as `run_collectively` does. Each task below `count` goes
    /// to the first rank that asks for more; after a failure none is handed out.
    void for_each_dynamic(std::size_t count, const Worker& worker,
                          const Destination& destination = {}) const;

    [[nodiscard]] bool is_true_on_any(bool value) const;

    /// On rank 0, the plain values of all ranks in rank order; on the others, nothing.
    template <class T>
    [[nodiscard]] std::vector<T> gather(const std::vector<T>& values) const {
        std::vector<T> all;
        gather_bytes(std::as_bytes(std::span(values)), [&](std::size_t bytes) {
            all.resize(bytes / sizeof(T));
            return static_cast<void*>(all.data());
        });
        return all;
    }

private:
    void gather_bytes(std::span<const std::byte> local,
                      const std::function<void*(std::size_t)>& allocate) const;

    int rank_ = 0;
    int size_ = 1;
    /// Whether MPI lets threads other than the main one call it.
    bool supports_threads_ = false;
};

}  // namespace sunlit::parallel
