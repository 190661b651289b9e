// The packets of a tile that an object may cover, so that its cost follows its size in the image.
#pragma once

#include "core/kernel/trace/ray_rect.hpp"

namespace sunlit::kernel {

inline constexpr RayRect full_tile{0, tile_side - 1, 0, tile_side - 1};

class PacketList {
public:
    explicit PacketList(RayRect rect) {
        for (int row = rect.first_row / packet_rows; row <= rect.last_row / packet_rows; ++row) {
            for (int column = rect.first_column / packet_columns;
                 column <= rect.last_column / packet_columns; ++column) {
                packets_[count_++] = row * packets_across + column;
            }
        }
    }

    [[nodiscard]] int size() const { return count_; }
    [[nodiscard]] const int* begin() const { return packets_; }
    [[nodiscard]] const int* end() const { return packets_ + count_; }

private:
    int packets_[tile_packets];
    int count_ = 0;
};

}  // namespace sunlit::kernel
