#include "core/io/las/record_source.hpp"

#include <sunlit/error.hpp>

#include "core/base/error_context.hpp"
#include "core/base/text.hpp"
#include "core/io/map/module_loader.hpp"
#include "parallel/pool.hpp"

namespace sunlit::las {
namespace {

const LazFunctions& load_laz_functions() {
    static const void* const functions = load_module_functions(
        "sunlit_laz.so",
        "LAZ needs LASzip; run 'micromamba create -p DIR -c conda-forge laszip' and build sunlit "
        "with -DLASZIP_ROOT=DIR, or convert the file to LAS");
    return *static_cast<const LazFunctions*>(functions);
}

/// A reader can start only at one of LASzip's chunks, and decodes its way from there.
std::uint64_t choose_laz_chunk_size(const InputFile& source, const Header& header) {
    constexpr std::uint64_t min_point_count = 50'000;
    constexpr std::uint32_t variable_size = 0xffffffff;
    constexpr int unchunked_compressor = 1;
    if (header.laszip_parameters.size() < 16) {
        source.fail("its points are compressed, but it has no LASzip record");
    }
    const auto stored_size = load_field<std::uint32_t>(&header.laszip_parameters[12]);
    if (load_field<std::uint16_t>(header.laszip_parameters.data()) == unchunked_compressor) {
        return header.point_count;
    }
    if (stored_size == 0) {
        source.fail("its LASzip record has a chunk size of 0");
    }
    return stored_size == variable_size
               ? 10 * min_point_count
               : parallel::chunk_count(min_point_count, stored_size) * stored_size;
}

RecordSource make_laz_source(const InputFile& source, const Header& header) {
    if (std::error_code error;
        !is_regular_file(source.path(), error) || get_extension(source.path()) == ".gz") {
        source.fail("LAZ cannot be read from a pipe or a .gz file; save it as a .laz file");
    }
    const std::string name = source.path().string();
    return {decompressed_format, point_formats[decompressed_format].record_size,
            choose_laz_chunk_size(source, header), [name]() -> RecordReader {
                RecordReader reader;
                with_error_context(name, [&] { reader = load_laz_functions().open_reader(name); });
                return
                    [=](std::uint64_t first, std::uint64_t count, const RecordConsumer& consume) {
                        with_error_context(name, [&] { reader(first, count, consume); });
                    };
            }};
}

}  // namespace

RecordSource make_record_source(const InputFile& source, const Header& header,
                                std::size_t chunk_bytes) {
    if (header.is_compressed) {
        return make_laz_source(source, header);
    }
    const std::size_t size = header.record_size;
    const RecordReader reader = [&source, size, offset = header.point_data_offset,
                                 scratch = Buffer<char>()](std::uint64_t first, std::uint64_t count,
                                                           const RecordConsumer& consume) mutable {
        consume(source.read(offset + first * size, count * size, scratch), count);
    };
    return {header.format, size, std::max<std::uint64_t>(chunk_bytes / size, 1),
            [reader] { return RecordReader(reader); }};
}

}  // namespace sunlit::las
