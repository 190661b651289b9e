// What a scene's geometry says about its up axis, its subject and its ground.
#include "core/scene/subject.hpp"

#include <gmock/gmock.h>

#include "core/scene/up_axis.hpp"

namespace sunlit::test {
namespace {

/// A parallelogram that faces along `cross(u, v)`.
Object make_face(Vec3 center, Vec3 u, Vec3 v) {
    Mesh mesh{.positions = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}},
              .triangles = {{0, 1, 2}, {0, 2, 3}}};
    return {std::make_shared<const Mesh>(mesh), {u, v, normalize(cross(u, v)), center}};
}

void add_block(Scene& scene, Vec3 center, Vec3 half_size) {
    const std::array axes{Vec3{half_size.x, 0, 0}, Vec3{0, half_size.y, 0},
                          Vec3{0, 0, half_size.z}};
    for (int axis = 0; axis < 3; ++axis) {
        for (const double sign : {-1, 1}) {
            scene.objects.push_back(make_face(center + axes[axis] * sign,
                                              axes[(axis + 1) % 3] * sign, axes[(axis + 2) % 3]));
        }
    }
}

std::optional<Up> detect_up(const Scene& scene) {
    return detect_up_axis(scene).transform(
        [](const UpAxisEvidence& evidence) { return evidence.up; });
}

Subject find_scene_subject(const Scene& scene) {
    return find_subject(scene, summarize(scene).bounds);
}

TEST(UpAxis, FollowsMapCoordinatesAndGroundPlanes) {
    Scene survey;
    add_block(survey, {512'000, 5'403'000, 310}, {10, 10, 10});
    EXPECT_EQ(detect_up(survey), Up::z);

    Scene site{.objects = {make_face({}, {25, 0, 0}, {0, 25, 0})}};
    add_block(site, {5, 5, 4}, {3, 4, 4});
    EXPECT_EQ(detect_up(site), Up::z);
    for (Object& object : site.objects) {
        object.transform = Transform{.y = {0, 0, -1}, .z = {0, 1, 0}} * object.transform;
    }
    EXPECT_EQ(detect_up(site), Up::y);
}

TEST(UpAxis, IsUndecidedForABlockASignAndARoom) {
    Scene block;
    add_block(block, {0, 0, 3}, {1, 1, 3});
    EXPECT_EQ(detect_up(block), std::nullopt);
    EXPECT_EQ(detect_up({.objects = {make_face({}, {1, 0, 0}, {0, 1, 0})}}), std::nullopt);
    Scene room{.objects = {make_face({0, 1, 0}, {1, 0, 0}, {0, 1, 0}),
                           make_face({0, 0, 1}, {0, 0, 1}, {1, 0, 0})}};
    EXPECT_EQ(detect_up(room), std::nullopt);
    room.up_hint = Up::z;
    EXPECT_EQ(detect_up(room), Up::z);
}

TEST(Subject, LeavesOutStraysAndHugeFloorsButNotASecondBuilding) {
    for (const Object& extra : {make_face({900, -40, 300}, {0.05, 0, 0}, {0, 0.05, 0}),
                                make_face({}, {0, 0, 500}, {500, 0, 0})}) {
        Scene scene{.objects = {extra}};
        for (int index = 0; index < 3; ++index) {
            add_block(scene, {0, 1.0 + 2 * index, 0}, {2, 1, 2});
        }
        const Subject subject = find_scene_subject(scene);
        EXPECT_EQ(subject.bounds.value().size(), (Vec3{4, 6, 4}));
        EXPECT_EQ(subject.ground_height, 0);
        add_block(scene, {-400, 1, 0}, {1, 1, 1});
        EXPECT_LE(find_scene_subject(scene).bounds.value_or(summarize(scene).bounds).lower.x, -401);
    }
}

TEST(Subject, ABasementLiesBelowTheGroundButTableLegsDoNot) {
    Scene site;
    for (int index = 0; index < 4; ++index) {
        add_block(site, {10.0 * index, 5, 0}, {3, index == 2 ? 8.0 : 5.0, 3});
    }
    EXPECT_EQ(find_scene_subject(site).ground_height, 0);
    add_block(site, {15, 10, 0}, {20, 0.1, 3});
    EXPECT_EQ(find_scene_subject(site).ground_height, std::nullopt);
}

}  // namespace
}  // namespace sunlit::test
