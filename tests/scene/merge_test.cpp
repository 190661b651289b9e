#include "core/scene/merge.hpp"

#include <gmock/gmock.h>

namespace sunlit {
namespace {

/// Heights 10 to 40 over x from 0 to 2 and 3 units southward.
Scene make_landscape(Up up) {
    const auto grid = std::make_shared<HeightGrid>(2, 2, Buffer<float>{10, 20, 30, 40});
    return {.objects = {{.geometry = Field(HeightMap{grid, 2, 3})}}, .up = up};
}

TEST(ConcatenateScenes, RotatesOtherUpAxesUpright) {
    Scene merged = concatenate_scenes(
        {make_landscape(Up::z), make_landscape(Up::y), scene_of({.positions = {{1, 50, 2}}})});
    EXPECT_EQ(merged.up, Up::z);
    EXPECT_EQ(merged.objects.at(0).transform, merged.objects.at(1).transform);
    EXPECT_EQ(summarize(merged).bounds.lower, (Vec3{0, -3, 10}));
    EXPECT_EQ(summarize(merged).bounds.upper, (Vec3{2, 0, 50}));
}

TEST(SetUpAxis, MovesOnlyGeoreferencedScenes) {
    Scene scene = make_landscape(Up::y);
    set_up_axis(scene, Up::z);
    EXPECT_EQ(scene.objects[0].transform, Transform{});

    scene = make_landscape(Up::y);
    const Transform to_map =
        Transform{.translation = {500, 900, 0}} * get_up_rotation(Up::y, Up::z);
    scene.georeference = {
        .scene_to_map = to_map, .north_degrees = 5, .z_up_to_y_up = invert_transform(to_map)};
    set_up_axis(scene, Up::z);
    EXPECT_EQ(summarize(scene).bounds.lower, (Vec3{500, 897, 10}));
    EXPECT_EQ(scene.georeference->scene_to_map, Transform{});
    EXPECT_NEAR(scene.georeference->north_degrees, 5, 1e-12);
    set_up_axis(scene, Up::y);
    EXPECT_EQ(summarize(scene).bounds.lower, (Vec3{0, 10, 0}));
}

}  // namespace
}  // namespace sunlit
