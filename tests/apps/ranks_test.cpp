// sunlit-mpi, with all ranks on this machine.
#include "tests/apps/command.hpp"

namespace sunlit::test {
namespace {

class Ranks : public Command {
protected:
    void SetUp() override {
        if (std::string_view(SUNLIT_MPI_PROGRAM).empty()) {
            GTEST_SKIP() << "sunlit-mpi was not built, or there is no mpiexec";
        }
    }

    /// Open MPI is kept to shared memory or the loopback interface. It leaks by design.
    Outcome run_on_ranks(int count, const std::string& arguments,
                         const std::string& transport = "vader") {
        return run_shell(
            "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 "
            "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none "
            "OMPI_MCA_odls_base_sigkill_timeout=0 OMPI_MCA_oob_tcp_if_include=lo "
            "OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_btl=self," +
            transport + " ASAN_OPTIONS=detect_leaks=0 " SUNLIT_MPIEXEC " -n " +
            std::to_string(count) + " '" SUNLIT_MPI_PROGRAM "' render --resolution 48x32 " +
            arguments + " </dev/null");
    }

    void expect_single_process_output(int count, const std::string& arguments,
                                      const std::string& transport = "vader") {
        run_shell("rm -rf out alone; mkdir out");
        render(arguments);
        run_shell("mv out alone; mkdir out");
        const Outcome outcome = run_on_ranks(count, arguments, transport);
        EXPECT_EQ(outcome.code, 0) << outcome.err;
        EXPECT_FALSE(list_files("out").empty());
        EXPECT_EQ(run_shell("diff -r alone out").out, "") << count << " ranks";
    }
};

TEST_F(Ranks, DistributeFrames) {
    for (const int count : {1, 2, 3}) {
        expect_single_process_output(count, "pyramid.obj --turntable 7 -o out/");
    }
}

TEST_F(Ranks, DistributeBandsWithTheirLayers) {
    const std::string image =
        "pyramid.obj --resolution 301x500 -o out/a.png --aov normal=out/n.npy --aov id=out/i.exr";
    expect_single_process_output(3, image);
    expect_single_process_output(2, image + " --background transparent", "tcp");
}

TEST_F(Ranks, KeepPipedFramesInOrder) {
    const std::string frames = "pyramid.obj --turntable 3 -o -";
    EXPECT_TRUE(run_on_ranks(2, frames).out == render(frames).out);
}

TEST_F(Ranks, DistributeFilesAndFinishTheGoodOnes) {
    const Outcome outcome =
        run_on_ranks(2, "square.obj gone.obj pyramid.obj -o out/ --stats s.json");
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("error: gone.obj"));
    EXPECT_THAT(list_files("out"), ElementsAre("pyramid.png", "square.png"));
    EXPECT_EQ(read_json("s.json")["triangles"], 6);
    EXPECT_EQ(read_json("s.json")["failures"].at(0)["input"], "gone.obj");
}

TEST_F(Ranks, AnErrorEndsTheJobAndResumeFinishesIt) {
    run_shell("mkdir out; ln -s /dev/full out/pyramid_0003.png");
    const std::string frames = "pyramid.obj --turntable 6 -o out/ --resume";
    const Outcome failed = run_on_ranks(3, frames);
    EXPECT_EQ(failed.code, 2);
    EXPECT_THAT(failed.err, HasSubstr("out/pyramid_0003.png: cannot write: No space left"));
    EXPECT_EQ(failed.err.find("error: "), failed.err.rfind("error: "));

    run_shell("rm out/pyramid_0003.png; echo done > out/pyramid_0000.png");
    EXPECT_EQ(run_on_ranks(2, frames).code, 0);
    EXPECT_EQ(list_files("out").size(), 6);
    EXPECT_EQ(read_text("out/pyramid_0000.png"), "done\n");
}

}  // namespace
}  // namespace sunlit::test
