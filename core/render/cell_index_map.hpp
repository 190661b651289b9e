// An open-addressing hash map from cell keys to indices. A gather makes millions of lookups, and
// each takes one cache line here, where std::unordered_map takes two or three.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace sunlit {

class CellIndexMap {
public:
    using Key = std::uint64_t;

    /// 0 if `key` is absent.
    [[nodiscard]] int find(Key key) const { return slots_[find_slot(key)].index; }

    /// `key` must be absent, and `index` must not be 0.
    void insert(Key key, int index) {
        if (++size_ > slots_.size() / 2) {
            for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
                if (slot.index != 0) {
                    slots_[find_slot(slot.key)] = slot;
                }
            }
        }
        slots_[find_slot(key)] = {key, index};
    }

private:
    struct Slot {
        Key key = 0;
        int index = 0;
    };

    [[nodiscard]] std::size_t find_slot(Key key) const {
        const std::size_t mask = slots_.size() - 1;
        std::size_t slot = (key ^ key >> 29) * 0x9e3779b97f4a7c15 >> 36 & mask;
        while (slots_[slot].index != 0 && slots_[slot].key != key) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    std::vector<Slot> slots_{1024};
    std::size_t size_ = 0;
};

}  // namespace sunlit
