#include "core/io/file/decompress.hpp"

#include <iconv.h>
#include <libdeflate.h>

#include <algorithm>
#include <cstring>
#include <format>

#include "core/base/text.hpp"

namespace sunlit {
namespace {

constexpr std::string_view gzip_magic = "\x1f\x8b\x08";

/// Models shrink by a factor of 3 to 30. A small file that claims gigabytes is rejected early.
std::uint64_t inflation_limit(std::uint64_t packed_bytes) {
    return std::clamp<std::uint64_t>(100 * packed_bytes, 256 << 20, max_stream_bytes);
}

/// A gzip file ends with the size of its last member, modulo 4 GiB.
std::uint64_t guess_inflated_size(std::string_view packed) {
    std::uint32_t stated = 0;
    if (packed.size() >= sizeof stated) {
        std::memcpy(&stated, &packed[packed.size() - sizeof stated], sizeof stated);
    }
    // The last bytes of a truncated file are no size at all.
    const std::uint64_t guess =
        std::clamp<std::uint64_t>(stated, packed.size(), packed.size() * 32);
    return std::min(guess, inflation_limit(packed.size()));
}

Buffer<char> inflate_gzip(const InputFile& source) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>
        inflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) {
        throw std::bad_alloc();
    }
    Buffer<char> scratch;
    std::string_view packed(source.read(0, source.size(), scratch), source.size());
    Buffer<char> plain(guess_inflated_size(packed));
    const std::uint64_t limit = inflation_limit(packed.size());
    std::size_t filled = 0;
    // Tape and block devices pad a file with zeros.
    while (packed.find_first_not_of('\0') != std::string_view::npos) {
        std::size_t used = 0;
        std::size_t made = 0;
        const libdeflate_result result = libdeflate_gzip_decompress_ex(
            inflater.get(), packed.data(), packed.size(), plain.data() + filled,
            plain.size() - filled, &used, &made);
        if (result == LIBDEFLATE_SUCCESS) {
            packed.remove_prefix(used);
            filled += made;
        } else if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
            source.fail("the gzip data is truncated or damaged; copy or download it again");
        } else if (plain.size() >= limit) {
            source.fail(std::format(
                "decompresses to more than the limit of {} MiB; gunzip it first", limit >> 20));
        } else {
            Buffer<char> larger(std::min<std::uint64_t>(plain.size() * 4, limit));
            std::copy_n(plain.data(), filled, larger.data());
            plain = std::move(larger);
        }
    }
    plain.resize(filled);
    return plain;
}

Buffer<char> utf16_to_utf8(const InputFile& source) {
    Buffer<char> scratch;
    char* input = const_cast<char*>(source.read(0, source.size(), scratch));
    std::size_t unread = source.size();
    Buffer<char> text(unread / 2 * 3);
    char* output = text.data();
    std::size_t room = text.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    iconv(converter, &input, &unread, &output, &room);
    iconv_close(converter);
    if (unread != 0) {
        source.fail_at_byte(source.size() - unread, "broken UTF-16 text; save the file as UTF-8");
    }
    text.resize(text.size() - room);
    return text;
}

/// The header of a binary STL is free to hold UTF-16, so all of the first bytes must look like it.
bool is_utf16(std::string_view head) {
    const bool marked = head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
    return marked && head.find(std::string_view("\0\0\0", 3)) == std::string_view::npos &&
           head.find('\0') != std::string_view::npos;
}

}  // namespace

std::unique_ptr<const InputFile> decompress(std::unique_ptr<const InputFile> source) {
    if (source->excerpt(0, gzip_magic.size()) == gzip_magic) {
        source = std::make_unique<const InputFile>(source->path(), inflate_gzip(*source));
    }
    if (is_utf16(source->excerpt(0, 1024))) {
        source = std::make_unique<const InputFile>(source->path(), utf16_to_utf8(*source));
    }
    return source;
}

std::filesystem::path get_decompressed_name(const std::filesystem::path& file) {
    return get_extension(file) == ".gz" ? file.stem() : file.filename();
}

}  // namespace sunlit
