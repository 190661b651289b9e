// The rays that are still marching. Each pass moves every ray by one step and closes the gaps that
// finished rays leave, so lanes stay full however unevenly the rays finish.
#pragma once

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// Fields are asked about this many points at a time.
inline constexpr int batch_size = 256;

/// A packet of rays, or of beams, in an object's local space.
struct MarchPacket {
    Vector origin;
    /// Of unit length.
    Vector direction;
    Float t;
    Float t_end;
    /// At t = 0: a beam's radius, or the footprint of a ray's pixel.
    Float width;
    /// Whatever the kind of object carries from one step to the next.
    Float state[2];
    /// Where the result goes.
    Int ray_id;

    [[nodiscard]] SUNLIT_INLINE Vector get_position() const { return fma(direction, t, origin); }
    /// A bound on the rounding error of `get_position()`.
    [[nodiscard]] SUNLIT_INLINE Float get_position_error() const {
        return (max(max(abs(origin.x), abs(origin.y)), abs(origin.z)) + t) * 0x1p-22f + 1e-12f;
    }
    /// Writes `value` to the `ray_id`s of these lanes.
    SUNLIT_INLINE void write_results(Mask lanes, Float value, float* results) const {
        if (!any(lanes)) {
            return;
        }
        float values[simd::width];
        std::int32_t ray_ids[simd::width];
        value.store(values);
        ray_id.store(ray_ids);
        for (const int lane : SetBits(bits(lanes))) {
            results[ray_ids[lane]] = values[lane];
        }
    }
};

class RayQueue {
public:
    /// What a unit of t adds to `MarchPacket::width`.
    float spread = 0;

    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] Float3 get_first_direction() const {
        return {planes_[3][0], planes_[4][0], planes_[5][0]};
    }
    [[nodiscard]] SUNLIT_INLINE Float get_width(const MarchPacket& m) const {
        return fma(m.t, spread, m.width);
    }

    SUNLIT_INLINE void push(const MarchPacket& m, Mask lanes) {
        const unsigned lane_bits = bits(lanes);
        if (lane_bits == 0) {
            return;
        }
        const int offset = size_;
        size_ += std::popcount(lane_bits);
        visit(m, [&](int plane, Float value) {
            store_compressed(planes_[plane] + offset, value, lane_bits);
        });
        store_compressed(ray_ids_ + offset, m.ray_id, lane_bits);
    }

    [[nodiscard]] SUNLIT_INLINE static Mask get_valid_lanes(int offset, int count) {
        return Mask::from_bits(first_lanes(count - offset));
    }

    /// One pass. `step(packet, lanes)` changes a packet and returns the lanes that go on.
    template <class Step>
    SUNLIT_INLINE void advance(const Step& step) {
        const int count = begin_pass();
        for (int offset = 0; offset < count; offset += width) {
            MarchPacket m = read(offset);
            const Mask unfinished = step(m, get_valid_lanes(offset, count));
            push(m, unfinished);
        }
    }

    /// One pass, a batch at a time: `prepare(packet, offset)` for each packet, `evaluate(count)`
    /// once, then `step(packet, lanes, offset)`. Three short loops overlap their waits far better
    /// than one long.
    template <class Ask, class Answer, class Step>
    SUNLIT_INLINE void advance(const Ask& prepare, const Answer& evaluate, const Step& step) {
        const int count = begin_pass();
        for (int first = 0; first < count; first += batch_size) {
            const int size = std::min((count - first + width - 1) / width * width, batch_size);
            for (int offset = 0; offset < size; offset += width) {
                prepare(read(first + offset), offset);
            }
            evaluate(size);
            for (int offset = 0; offset < size; offset += width) {
                MarchPacket m = read(first + offset);
                const Mask unfinished = step(m, get_valid_lanes(first + offset, count), offset);
                push(m, unfinished);
            }
        }
    }

private:
    /// Empties the queue and returns its former size. The old rays can still be read, in order,
    /// while those that go on are pushed back. The last packet is padded with its first ray.
    int begin_pass() {
        const int count = size_;
        if (count % width != 0) {
            const int last = count - count % width;
            for (float* plane : planes_) {
                select(get_valid_lanes(last, count), Float::load(plane + last), Float(plane[last]))
                    .store(plane + last);
            }
        }
        size_ = 0;
        return count;
    }
    [[nodiscard]] SUNLIT_INLINE MarchPacket read(int offset) const {
        MarchPacket m;
        visit(m, [&](int plane, Float& value) { value = Float::load(planes_[plane] + offset); });
        m.ray_id = Int::load(ray_ids_ + offset);
        return m;
    }

    template <class M, class Visitor>
    SUNLIT_INLINE static void visit(M& m, const Visitor& visitor) {
        visitor(0, m.origin.x);
        visitor(1, m.origin.y);
        visitor(2, m.origin.z);
        visitor(3, m.direction.x);
        visitor(4, m.direction.y);
        visitor(5, m.direction.z);
        visitor(6, m.t);
        visitor(7, m.t_end);
        visitor(8, m.width);
        visitor(9, m.state[0]);
        visitor(10, m.state[1]);
    }

    /// The slack takes a compressed store's overrun, and keeps the planes in different cache sets.
    static constexpr int capacity = tile_rays + 80;
    alignas(64) float planes_[11][capacity];
    alignas(64) std::int32_t ray_ids_[capacity];
    int size_ = 0;
};

}  // namespace sunlit::kernel
