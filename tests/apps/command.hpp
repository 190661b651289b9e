// Running the command line as a user would, in a directory of its own.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstring>
#include <nlohmann/json.hpp>
#include <set>
#include <sunlit/difference.hpp>
#include <sunlit/math.hpp>

#include "tests/support/temporary_directory.hpp"

namespace sunlit::test {

using testing::ElementsAre;
using testing::HasSubstr;

struct Outcome {
    int code = 0;
    std::string out;
    std::string err;
};

class Command : public testing::Test {
protected:
    /// A square of side 2 in the plane z = 0, and a pyramid that is different from every side.
    static constexpr const char* square_obj = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
    static constexpr const char* pyramid_obj =
        "v 0 0 0\nv 3 0 0\nv 0 0 2\nv 1 2 1\nf 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1\n";

    Command() {
        directory.write("square.obj", square_obj);
        directory.write("pyramid.obj", pyramid_obj);
    }

    /// In `script`, "$@" runs sunlit.
    Outcome run_shell(const std::string& script) {
        const std::string line = "cd '" + directory.path().string() +
                                 "' && set -- " SUNLIT_COMMAND " && { " + script +
                                 "\n} >.out 2>.err";
        const int status = std::system(line.c_str());
        return {WEXITSTATUS(status), read_text(".out"), read_text(".err")};
    }
    Outcome run_sunlit(const std::string& arguments) { return run_shell("\"$@\" " + arguments); }

    /// A small image that is expected to succeed.
    Outcome render(const std::string& arguments) {
        Outcome outcome = run_sunlit("render --resolution 48x32 " + arguments);
        EXPECT_EQ(outcome.code, 0) << arguments << '\n' << outcome.err;
        return outcome;
    }

    std::string read_text(const std::string& name) { return read_file(directory / name); }
    nlohmann::json read_json(const std::string& name) {
        return nlohmann::json::parse(read_text(name));
    }

    std::array<int, 4> read_pixel(const std::string& name, int x, int y) {
        const Image image = load_image(directory / name);
        const std::uint8_t* const bytes = &image.pixels.at(y * image.row_bytes() + x * 4);
        return {bytes[0], bytes[1], bytes[2], bytes[3]};
    }

    /// Value `index` of a .npy file.
    template <class T>
    T read_element(const std::string& name, std::size_t index) {
        T value{};
        std::memcpy(&value, &read_text(name).at(128 + index * sizeof(T)), sizeof(T));
        return value;
    }

    /// Hidden files included.
    std::set<std::string> list_files(const std::string& name) {
        std::set<std::string> names;
        for (const auto& entry : std::filesystem::directory_iterator(directory / name)) {
            names.insert(entry.path().filename());
        }
        return names;
    }

    TemporaryDirectory directory;
};

}  // namespace sunlit::test
