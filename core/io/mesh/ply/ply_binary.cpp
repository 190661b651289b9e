// The body of any binary PLY file. Records with lists differ in size, so one thread first scans
// their lengths to split them into blocks.
#include "core/io/mesh/ply/ply_body.hpp"
#include "core/io/mesh/ply/ply_records.hpp"

namespace sunlit::ply {
namespace {

struct Block {
    const Element* element;
    std::uint64_t offset;
    std::uint64_t bytes;
    std::uint64_t record_count;
};

class BlockFinder {
public:
    BlockFinder(const InputFile& source, const Header& header, std::size_t chunk_bytes)
        : source_(source),
          big_endian_(header.encoding == Header::big_endian),
          chunk_bytes_(chunk_bytes),
          offset_(header.body_offset) {}

    void add_blocks(const Element& element, std::vector<Block>& blocks) {
        const std::size_t fixed_size = element.has_lists() ? 0 : element.get_min_record_size();
        for (std::uint64_t remaining_count = element.count; remaining_count != 0;) {
            Block block{&element, offset_, 0, 0};
            if (fixed_size != 0) {
                block.record_count =
                    std::min<std::uint64_t>(remaining_count, chunk_bytes_ / fixed_size + 1);
                skip(block.record_count * fixed_size, element);
            } else {
                for (;
                     block.record_count < remaining_count && offset_ - block.offset < chunk_bytes_;
                     ++block.record_count) {
                    skip_record(element);
                }
            }
            block.bytes = offset_ - block.offset;
            remaining_count -= block.record_count;
            if (element.kind != Element::other) {
                blocks.push_back(block);
            }
        }
    }

    [[nodiscard]] std::uint64_t offset() const { return offset_; }

private:
    void skip(std::uint64_t bytes, const Element& element) {
        if (bytes > source_.size() - offset_) [[unlikely]] {
            source_.fail_at_byte(
                offset_, std::format("the file is truncated: its header promises {} {} records",
                                     element.count, element.name));
        }
        offset_ += bytes;
    }

    void skip_record(const Element& element) {
        for (const Property& property : element.properties) {
            std::uint64_t entry_count = 1;
            if (property.length_type) {
                const std::uint64_t position = offset_;
                skip(get_byte_size(*property.length_type), element);
                const double length =
                    load_number(*property.length_type, get_bytes(position), big_endian_);
                if (!(length >= 0 && length <= max_primitives)) {
                    source_.fail_at_byte(position,
                                         std::format("a list cannot have {} entries", length));
                }
                entry_count = static_cast<std::int64_t>(length);
            }
            skip(entry_count * get_byte_size(property.type), element);
        }
    }

    /// The bytes from `position` up to the current offset.
    const char* get_bytes(std::uint64_t position) {
        if (offset_ > window_end_) {
            window_start_ = position;
            window_end_ = std::min(source_.size(), offset_ + chunk_bytes_);
            window_ = source_.read(position, window_end_ - position, scratch_);
        }
        return window_ + (position - window_start_);
    }

    const InputFile& source_;
    bool big_endian_;
    std::size_t chunk_bytes_;
    std::uint64_t offset_;
    Buffer<char> scratch_;
    const char* window_ = nullptr;
    std::uint64_t window_start_ = 0;
    std::uint64_t window_end_ = 0;
};

struct BinaryCursor {
    const InputFile& source;
    const Block& block;
    const char* bytes;
    bool big_endian;
    std::size_t used = 0;

    double next(Scalar type) {
        const char* const position = bytes + used;
        used += get_byte_size(type);
        if (used > block.bytes) [[unlikely]] {
            fail("the file changed while it was being read");
        }
        return load_number(type, position, big_endian);
    }
    [[noreturn]] void fail(std::string_view cause) const {
        source.fail_at_byte(block.offset + used, cause);
    }
};

}  // namespace

Mesh read_binary(const InputFile& source, const Header& header, const ReadOptions& options) {
    BlockFinder finder(source, header, options.chunk_bytes);
    std::vector<Block> blocks;
    for (const Element& element : header.elements) {
        finder.add_blocks(element, blocks);
    }
    MeshChunks mesh_chunks(source, blocks.size(),
                           [&](std::size_t index, Buffer<char>& scratch, MeshChunk& mesh_chunk) {
                               const Block& block = blocks[index];
                               BinaryCursor cursor{source, block,
                                                   source.read(block.offset, block.bytes, scratch),
                                                   header.encoding == Header::big_endian};
                               RecordReader reader(header, *block.element, mesh_chunk);
                               for (std::uint64_t i = 0; i < block.record_count; ++i) {
                                   reader.read(cursor);
                               }
                           });
    if (!is_end_of_file(source, finder.offset())) {
        options.warn(
            source.message(std::format("{} bytes follow what the header counts; they are skipped",
                                       source.size() - finder.offset())));
    }
    return mesh_chunks.join();
}

}  // namespace sunlit::ply
