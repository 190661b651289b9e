#include <meshoptimizer.h>

#include <format>

#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

/// Accessor 0 is a triangle of area 2, and the others are what the tests attach to it.
const std::string gltf_data =
    pack_bytes(false, 0.f, 0.f, 0.f, 2.f, 0.f, 0.f, 0.f, 2.f, 0.f) +
    pack_bytes(false, 1.f, 0.f, 0.f, 0.f, 1.f, 0.f, 0.f, 0.f, 1.f, 0.f, 0.f, 0.f) +
    std::string(12, '\0') + std::string("\xff\0\0\0\0\xff\0\0\0\0\xff\0", 12);

const std::string gltf_template = R"({"asset": {"version": "2.0"}, TOP
  "buffers": [{"uri": "the%20data.bin", "byteLength": 108}],
  "bufferViews": [{"buffer": 0, "byteLength": 108}, {"buffer": 0, "byteOffset": 96, "byteLength": 12, "byteStride": 4}],
  "accessors": [
    {"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3},
    {"bufferView": 0, "byteOffset": 36, "type": "VEC4", "componentType": 5126, "count": 3},
    {"bufferView": 0, "byteOffset": 84, "type": "VEC4", "componentType": 5121, "count": 3},
    {"bufferView": 1, "type": "VEC3", "componentType": 5121, "normalized": true, "count": 3}],
  "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
  "nodes": [{"mesh": 0}]})";

using GltfEdits = std::vector<std::array<std::string, 2>>;

LoadResult load_edited_gltf(const GltfEdits& edits, const std::string& data = gltf_data) {
    std::string text = gltf_template;
    for (const auto& [from, to] : edits) {
        text = replace_all(text, from, to);
    }
    const TemporaryDirectory directory;
    directory.write("the data.bin", data);
    directory.write("gray.pgm", make_gray_image(7));
    return load_file(directory.write("m.gltf", replace_all(text, "TOP", "")));
}

const std::string gltf_node = R"({"mesh": 0})";
const std::string gltf_attributes = R"("POSITION": 0})";

TEST(Gltf, SharesAMeshAmongNodesFarFromTheOrigin) {
    const LoadResult actual = load_edited_gltf(
        {{gltf_node, R"({"mesh": 0, "translation": [5412345.321, 0, 0]}, {"mesh": 0})"}});
    EXPECT_EQ(&actual.mesh(0), &actual.mesh(1));
    EXPECT_EQ(actual.summary.bounds.upper.x, 5412347.321);
    EXPECT_EQ(actual.scene.sources.size(), 2);
}

TEST(Gltf, TransformsGpuInstancesByTheirNode) {
    const LoadResult actual =
        load_edited_gltf({{gltf_node, R"({"mesh": 0, "scale": [3, 1, 1], "extensions":
        {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}})"}});
    EXPECT_EQ(actual.summary.triangles, 3);
    EXPECT_EQ(actual.summary.bounds.upper, (Vec3{12, 4, 0}));
}

TEST(Gltf, OmitsHiddenNodesAndOtherScenes) {
    const LoadResult actual = load_edited_gltf(
        {{gltf_node, R"({"mesh": 0}, {"mesh": 0}, {"mesh": 0},
        {"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}})"},
         {"TOP", R"("scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1, 3]}],)"}});
    EXPECT_EQ(actual.summary.triangles, 1);
}

TEST(Gltf, AppliesMorphWeights) {
    const LoadResult actual =
        load_edited_gltf({{gltf_attributes, R"("POSITION": 0}, "targets": [{"POSITION": 0}])"},
                          {gltf_node, R"({"mesh": 0, "weights": [0.5]})"}});
    EXPECT_EQ(actual.summary.area, 4.5);
}

TEST(Gltf, TransformsASkinByItsJointsAlone) {
    const LoadResult actual = load_edited_gltf(
        {{gltf_attributes, R"("POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 1})"},
         {gltf_node,
          R"({"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"translation": [0, 0, 5]})"},
         {"TOP", R"("skins": [{"joints": [1]}],)"}});
    EXPECT_EQ(actual.summary.bounds.upper, (Vec3{2, 2, 5})) << actual.error;
}

TEST(Gltf, ReadsQuantizedPositionsAndColors) {
    const LoadResult actual =
        load_edited_gltf({{gltf_attributes, R"("POSITION": 3, "COLOR_0": 3})"}});
    EXPECT_EQ(actual.mesh().positions.at(1), (Float3{0, 1, 0}));
    EXPECT_EQ(actual.mesh().colors.at(2), (Rgba8{0, 0, 255, 255}));
}

TEST(Gltf, DecodesMeshopt) {
    std::string data(meshopt_encodeVertexBufferBound(9, 12), '\0');
    data.resize(meshopt_encodeVertexBuffer(reinterpret_cast<unsigned char*>(data.data()),
                                           data.size(), gltf_data.data(), 9, 12));
    const GltfEdits edits{
        {R"("byteLength": 108}],)", R"("byteLength": 108}, {"byteLength": 108}],)"},
        {R"({"buffer": 0, "byteLength": 108})",
         std::format(R"({{"buffer": 1, "byteLength": 108, "extensions": {{"EXT_meshopt_compression":
           {{"buffer": 0, "byteLength": {}, "byteStride": 12, "count": 9, "mode": "ATTRIBUTES"}}}}}})",
                     data.size())}};
    EXPECT_EQ(load_edited_gltf(edits, data).summary.area, 2);
    EXPECT_THAT(load_edited_gltf(edits, std::string(data.size(), 'x')).error, HasSubstr("damaged"));
    GltfEdits renamed = edits;
    renamed.push_back({"EXT_meshopt", "KHR_meshopt"});
    EXPECT_EQ(load_edited_gltf(renamed, data).summary.area, 2);
    EXPECT_THAT(load_edited_gltf(renamed, '\xa1' + data.substr(1)).error,
                HasSubstr("bitstream version 1"));
    renamed.push_back({R"("byteStride": 12)", R"("byteStride": 12, "byteOffset": 4294967296)"});
    EXPECT_THAT(load_edited_gltf(renamed, data).error, HasSubstr("from byte 4294967296"));
}

TEST(Gltf, ReadsBaseColorAndTexture) {
    const LoadResult actual = load_edited_gltf(
        {{gltf_attributes, R"("POSITION": 0, "TEXCOORD_1": 0}, "material": 0)"},
         {"TOP",
          R"("images": [{"uri": "gray.pgm"}], "samplers": [{"wrapT": 33071}], "textures": [{"source": 0, "sampler": 0}],
          "materials": [{"alphaMode": "MASK", "alphaCutoff": 0.25, "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1],
            "baseColorTexture": {"index": 0, "texCoord": 1, "extensions":
              {"KHR_texture_transform": {"offset": [0, 1], "scale": [3, 1], "rotation": 1.5707963267949}}}}}],)"}});
    const Material& material = actual.mesh().materials.at(0);
    EXPECT_EQ(material.color, (Color{1, 0.5f, 0}));
    EXPECT_EQ(material.texture->texels[0][0], 7);
    EXPECT_THAT(material.wrap, ElementsAre(Wrap::repeat, Wrap::clamp));
    EXPECT_EQ(material.alpha_cutoff, 0.25f);
    EXPECT_EQ(actual.mesh().uvs.at(1), (Float2{2, 0}));
    EXPECT_NEAR(material.maps->color_mapping.u_axis[0], 0, 1e-6);
    EXPECT_NEAR(material.maps->color_mapping.u_axis[1], -3, 1e-6);
    EXPECT_EQ(material.maps->color_mapping.offset, (Float2{0, 1}));
}

/// Texture 0 is one gray texel with a NEAREST sampler.
LoadResult load_gltf_material(const std::string& material) {
    return load_edited_gltf(
        {{gltf_attributes,
          R"("POSITION": 0, "TEXCOORD_0": 0, "TEXCOORD_1": 1, "COLOR_0": 1}, "material": 0)"},
         {"TOP", R"("images": [{"uri": "gray.pgm"}], "samplers": [{"magFilter": 9728}],
          "textures": [{"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}}], "materials": [)" +
                     material + "],"}});
}

TEST(Gltf, ReadsMetallicRoughnessMaterials) {
    const LoadResult actual = load_gltf_material(R"({"name": "brass", "alphaMode": "BLEND",
        "emissiveFactor": [0.5, 0, 0], "normalTexture": {"index": 0, "scale": 2},
        "occlusionTexture": {"index": 0, "texCoord": 1, "strength": 0.5},
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.25], "metallicFactor": 0.75,
                                 "metallicRoughnessTexture": {"index": 0}},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8},
                       "KHR_materials_transmission": {"transmissionFactor": 0.5}}})");
    const Mesh& mesh = actual.mesh();
    const Material& material = mesh.materials.at(0);
    EXPECT_THAT(mesh.material_names, ElementsAre("brass"));
    EXPECT_TRUE(material.is_blended && material.is_single_sided && mesh.is_flat_shaded);
    EXPECT_EQ(std::tuple(material.opacity, material.metallic, material.transmission),
              std::tuple(0.25f, 0.75f, 0.5f));
    EXPECT_FLOAT_EQ(material.specular, 0.5f);
    EXPECT_EQ(material.emission, (Color{4, 0, 0}));
    const MaterialMaps& maps = *material.maps;
    EXPECT_EQ(maps.roughness.channel, 1);
    EXPECT_EQ(maps.metallic.channel, 2);
    EXPECT_EQ(maps.normal.texture, maps.occlusion.texture);
    EXPECT_EQ(maps.normal.filter, Filter::nearest);
    EXPECT_EQ(maps.normal_scale, 2);
    EXPECT_TRUE(maps.occlusion.mapping.uses_secondary_uvs);
    EXPECT_EQ(mesh.secondary_uvs.at(0), (Float2{1, 0}));
    EXPECT_EQ(mesh.colors.at(0), (Rgba8{255, 0, 0, 0}));
}

TEST(Gltf, IgnoresAlphaOfOpaqueMaterials) {
    const Material material =
        load_gltf_material(R"({"doubleSided": true, "extensions": {"KHR_materials_unlit": {}},
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}})")
            .mesh()
            .materials.at(0);
    EXPECT_EQ(material.opacity, 1);
    EXPECT_TRUE(material.is_unlit && !material.is_single_sided && !material.is_blended);
}

TEST(Gltf, ConvertsSpecularGlossiness) {
    const auto convert = [](const std::string& parameters) {
        return load_gltf_material(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": {)" +
                                  parameters + "}}}")
            .mesh()
            .materials.at(0);
    };
    const Material gold = convert(
        R"("diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.75, 0.25], "glossinessFactor": 0.75)");
    EXPECT_NEAR(gold.metallic, 1, 1e-4);
    EXPECT_NEAR(gold.color.g, 0.75, 1e-3);
    EXPECT_EQ(gold.roughness, 0.25f);
    const Material plastic =
        convert(R"("diffuseFactor": [0.5, 0, 0, 1], "specularFactor": [0.04, 0.04, 0.04])");
    EXPECT_NEAR(plastic.metallic, 0, 1e-4);
    EXPECT_NEAR(plastic.color.r, 0.5, 1e-3);
    const Material textured = convert(
        R"("diffuseFactor": [1, 0, 0, 1], "glossinessFactor": 0.2, "specularGlossinessTexture": {"index": 0})");
    EXPECT_EQ(textured.texture->texels[0], (Rgba8{255, 0, 0, 255}));
    EXPECT_EQ(textured.maps->metallic.texture->texels[0], (Rgba8{255, 204, 0, 255}));
}

TEST(Gltf, NamesNodesAndInstancesWithTheirAncestors) {
    const LoadResult actual =
        load_edited_gltf({{gltf_node, R"({"name": "forest", "children": [1, 2]}, {"mesh": 0},
        {"name": "oak", "mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}})"}});
    EXPECT_THAT(list_part_paths(actual.scene), ElementsAre("forest/node 1", "forest/oak/oak#0",
                                                           "forest/oak/oak#1", "forest/oak/oak#2"));
    EXPECT_EQ(&actual.mesh(0), &actual.mesh(3));
}

TEST(Gltf, ReadsCamerasInComputerVisionAxes) {
    const LoadResult actual = load_edited_gltf(
        {{gltf_node,
          R"({"mesh": 0}, {"name": "plan", "camera": 1}, {"camera": 0, "translation": [1, 2, 3], "scale": [5, 5, 5]})"},
         {"TOP",
          R"("cameras": [{"name": "hero", "type": "perspective", "perspective": {"yfov": 1.5707963267949}},
                                {"type": "orthographic", "orthographic": {"xmag": 9, "ymag": 3}}],)"}});
    const std::vector<NamedCamera>& cameras = actual.scene.cameras;
    ASSERT_EQ(cameras.size(), 2);
    EXPECT_EQ(cameras[0].name, "hero");
    EXPECT_NEAR(cameras[0].camera.fov_degrees, 90, 1e-9);
    EXPECT_EQ(cameras[0].camera.pose, (Transform{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {1, 2, 3}}));
    EXPECT_EQ(cameras[1].name, "plan");
    EXPECT_EQ(cameras[1].camera.ortho_height, 6);
}

TEST(Gltf, ReadsADeepHierarchy) {
    std::string nodes;
    for (int i = 1; i < 50'000; ++i) {
        nodes += std::format(R"({{"children": [{}], "translation": [1, 0, 0]}},)", i);
    }
    EXPECT_EQ(load_edited_gltf({{gltf_node, nodes + gltf_node}}).summary.bounds.lower.x, 49'999);
}

TEST(Gltf, OmitsNodesWithAScaleOfZero) {
    const LoadResult actual = load_edited_gltf(
        {{gltf_attributes, R"("POSITION": 0}, "mode": 0)"},
         {gltf_node,
          R"({"mesh": 0}, {"mesh": 0, "scale": [0, 0, 0], "translation": [99, 0, 0]})"}});
    EXPECT_EQ(actual.summary.bounds.upper.x, 2);
}

TEST(Gltf, AcceptsIntegersWithAFractionOfZero) {
    EXPECT_EQ(load_edited_gltf({{gltf_attributes, R"("POSITION": 3.0})"}, {": 96", ": 9.6e1"}})
                  .summary.bounds.upper,
              (Vec3{1, 1, 1}));
}

TEST(Gltf, DecodesBase64HoweverItIsWritten) {
    const std::string text = read_sample("gltf_embedded.gltf");
    for (const std::string& variant : {replace_all(text, "/", "\\/"), replace_all(text, "=", ""),
                                       replace_all(text, "octet-stream", "x")}) {
        EXPECT_EQ(read_bytes(read_gltf, variant).summary.area, 62);
    }
    EXPECT_THAT(read_bytes(read_gltf, replace_all(text, "base64,", "base64,!")).error,
                HasSubstr("base64"));
}

TEST(Gltf, ReportsTheInvalidProperty) {
    const std::string nested = std::string(100000, '[') + std::string(100000, ']');
    const std::vector<std::array<std::string, 3>> cases{
        {"TOP", R"("extensionsRequired": ["ACME_voxels"],)", "ACME_voxels"},
        {"TOP", "\"extras\": " + nested + ",", "nested deeper"},
        {"TOP", "\n\n,", "line 3"},
        {"2.0", "1.0", "export glTF 2.0"},
        {R"("2.0")", R"("2.1", "minVersion": "2.1")", "minVersion 2.1"},
        {gltf_node, R"({"mesh": 0.5})", "mesh is not an integer"},
        {gltf_node, R"({"children": [1]}, {"children": [2]}, {"children": [1]})", "cycle"},
        {gltf_node, R"({"mesh": 0}, {"children": [2]}, {"children": [1], "mesh": 0})", "cycle"},
        {gltf_node, R"({"mesh": 1})", "mesh index 1 is out of range"},
        {gltf_node, R"({"children": [7]})", "node index 7 is out of range"},
        {gltf_attributes, R"("POSITION": 0}, "indices": 3)", "index 255 is out of range"},
        {gltf_attributes, R"("POSITION": 0}, "mode": 1)", "lines"},
        {"\"count\": 3", "\"count\": 1000000000", "accessor 0 needs"},
        {R"("bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3)",
         R"("type": "VEC3", "componentType": 5126, "count": 9999999)", "limit"},
        {"108", "112", "truncated"}};
    for (const auto& [from, to, message] : cases) {
        EXPECT_THAT(load_edited_gltf({{from, to}}).error, HasSubstr(message));
    }
}

TEST(Gltf, RejectsSharedNodesThatMultiply) {
    std::string nodes;
    for (int i = 1; i < 40; ++i) {
        nodes += std::format(R"({{"children": [{0}, {0}]}},)", i);
    }
    EXPECT_THAT(load_edited_gltf({{gltf_node, nodes + gltf_node}}).error, HasSubstr("limit"));
}

}  // namespace
}  // namespace sunlit::test
