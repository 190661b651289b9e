#include "core/io/file/atomic_file.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <sunlit/error.hpp>
#include <thread>

#include "tests/support/temporary_directory.hpp"

namespace sunlit {
namespace {

namespace fs = std::filesystem;
using test::read_file;
using test::TemporaryDirectory;

TEST(AtomicFile, LeavesNoTraceUnlessCommitted) {
    const TemporaryDirectory directory;
    const fs::path file = directory.write("a", "old");
    AtomicFile(file).write("new");
    EXPECT_EQ(read_file(file), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(directory.path()), {}), 1);
}

TEST(AtomicFile, KeepsThePermissionsOfWhatItReplaces) {
    const TemporaryDirectory directory;
    const fs::path file = directory.write(std::string(255, 'n'), "old");
    const fs::perms only_mine = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(file, only_mine);
    write_file(file, "new");
    EXPECT_EQ(read_file(file), "new");
    EXPECT_EQ(fs::status(file).permissions(), only_mine);
}

TEST(AtomicFile, WritesThroughALinkEvenIfItsTargetIsMissing) {
    const TemporaryDirectory directory;
    fs::create_symlink("target", directory / "link");
    for (const char* text : {"first", "second"}) {
        write_file(directory / "link", text);
        EXPECT_TRUE(fs::is_symlink(directory / "link"));
        EXPECT_EQ(read_file(directory / "target"), text);
    }
}

TEST(AtomicFile, WritesIntoAPipe) {
    const TemporaryDirectory directory;
    ASSERT_EQ(mkfifo((directory / "pipe").c_str(), 0600), 0);
    const std::jthread writer([&] { write_file(directory / "pipe", "bytes"); });
    EXPECT_EQ(read_file(directory / "pipe"), "bytes");
    EXPECT_TRUE(fs::is_fifo(directory / "pipe"));
}

TEST(AtomicFile, NamesWhyItCannotWrite) {
    const TemporaryDirectory directory;
    fs::create_symlink("loop", directory / "loop");
    for (const auto& entry : {std::pair{"missing/a", "no directory"},
                              {".", "is a directory"},
                              {"loop", "symbolic links"}}) {
        EXPECT_THAT([&] { write_file(directory / entry.first, ""); },
                    testing::ThrowsMessage<Error>(testing::HasSubstr(entry.second)));
    }
}

}  // namespace
}  // namespace sunlit
