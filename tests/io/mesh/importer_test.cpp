// 3MF, COLLADA, FBX and 3DS, and the helper process that reads them.
#include <zip.h>

#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>

#include "core/io/importer/helper_process.hpp"
#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

/// A triangle of area 2 in inches, twice as a component and once as an item.
const std::string model_3mf = R"(<?xml version="1.0" encoding="UTF-8"?>
<model unit="inch" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
       xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02"><resources>
  <basematerials id="1"><base name="white" displaycolor="#FFFFFF"/><base name="red PLA" displaycolor="#FF0000"/></basematerials>
  <m:colorgroup id="2"><m:color color="#0000FF"/><m:color color="#00FF00FF"/></m:colorgroup>
  <object id="3" name="blade" pid="1" pindex="1"><mesh>
    <vertices><vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/><vertex x="0" y="2" z="0"/></vertices>
    <triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object>
  <object id="4" name="rotor"><components><component objectid="3"/>
    <component objectid="3" transform="0 1 0 -1 0 0 0 0 1 0 0 1"/></components></object></resources>
  <build><item objectid="4" transform="1 0 0 0 1 0 0 0 1 10 0 0"/><item objectid="3"/></build></model>)";

std::filesystem::path write_3mf(const TemporaryDirectory& directory, std::string_view model) {
    const std::array<std::pair<const char*, std::string_view>, 3> entries{
        {{"[Content_Types].xml",
          R"(<?xml version="1.0" encoding="UTF-8"?><Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
           <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
           <Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>)"},
         {"_rels/.rels",
          R"(<?xml version="1.0" encoding="UTF-8"?><Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
           <Relationship Target="/3D/3dmodel.model" Id="rel0" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)"},
         {"3D/3dmodel.model", model}}};
    std::filesystem::path file = directory / "model.3mf";
    zip_t* const archive = zip_open(file.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [name, bytes] : entries) {
        zip_file_add(archive, name, zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
    }
    zip_close(archive);
    return file;
}

/// A textured triangle of area 2 in half meters, instantiated twice.
const std::string model_dae = R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
  <library_images><image id="image"><init_from>gray.pgm</init_from></image></library_images>
  <library_effects><effect id="effect"><profile_COMMON><technique sid="t"><lambert>
    <emission><color>
 0 0 0 1 </color></emission>
    <diffuse><texture texture="image" texcoord="UV"/></diffuse></lambert></technique></profile_COMMON></effect></library_effects>
  <library_materials><material id="m" name="bark"><instance_effect url="#effect"/></material></library_materials>
  <library_geometries><geometry id="g"><mesh>
    <source id="p"><float_array id="a" count="9">0 0 0 2 0 0 0 0 2</float_array><technique_common>
      <accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/></accessor>
    </technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/>
      <input semantic="TEXCOORD" source="#p" offset="0" set="0"/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
  <library_nodes><node id="n" name="tree"><instance_geometry url="#g"><bind_material><technique_common>
    <instance_material symbol="s" target="#m"/></technique_common></bind_material></instance_geometry></node></library_nodes>
  <library_visual_scenes><visual_scene id="scene">
    <node id="n1" name="west"><instance_node url="#n"/></node>
    <node id="n2" name="east"><translate>8 0 0</translate><instance_node url="#n"/></node></visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#scene"/></scene></COLLADA>)";

TEST(Importer, Reads3mfUnitsComponentsAndMaterials) {
    const LoadResult actual = load_file(write_3mf(TemporaryDirectory(), model_3mf));
    EXPECT_THAT(actual.mesh().material_names, ElementsAre("red PLA"));
    EXPECT_EQ(actual.mesh().materials.at(0).color, (Color{1, 0, 0}));
    EXPECT_THAT(list_part_paths(actual.scene), ElementsAre("rotor/blade", "rotor/blade", "blade"));
    EXPECT_EQ(&actual.mesh(0), &actual.mesh(2));
    EXPECT_EQ(actual.scene.up, Up::z);
    EXPECT_LT(length(actual.summary.bounds.upper - Vec3{12, 2, 1} * 25.4), 1e-9);
    EXPECT_LT(length(actual.scene.objects[1].transform.point({1, 0, 0}) - Vec3{10, 1, 1} * 25.4),
              1e-9);
}

TEST(Importer, Reads3mfColors) {
    const auto load_edited = [](std::string_view from, std::string_view to) {
        return load_file(write_3mf(TemporaryDirectory(), replace_all(model_3mf, from, to))).mesh();
    };
    EXPECT_EQ(load_edited(R"(pid="1")", R"(pid="2")").materials.at(0).color, (Color{0, 1, 0}));
    EXPECT_EQ(load_edited(R"(v3="2")", R"(v3="2" pid="2" p1="0")").materials.at(0).color,
              (Color{0, 0, 1}));
    EXPECT_THAT(load_edited(R"(v3="2")", R"(v3="2" pid="2" p1="0" p2="1" p3="0")").colors,
                ElementsAre(Rgba8{0, 0, 255, 255}, Rgba8{0, 255, 0, 255}, Rgba8{0, 0, 255, 255}));
}

TEST(Importer, ReadsColladaInstancesTexturesAndUpAxis) {
    const TemporaryDirectory directory;
    const auto texture = directory.write("gray.pgm", make_gray_image(7));
    const LoadResult actual = load_file(directory.write("m.dae", model_dae));
    EXPECT_EQ(actual.mesh().materials.at(0).texture->texels[0][0], 7);
    EXPECT_THAT(actual.mesh().material_names, ElementsAre("bark"));
    EXPECT_THAT(list_part_paths(actual.scene), ElementsAre("west/tree", "east/tree"));
    EXPECT_EQ(&actual.mesh(0), &actual.mesh(1));
    EXPECT_EQ(actual.scene.up, Up::z);
    EXPECT_EQ(actual.summary.bounds.upper, (Vec3{5, 0, 1}));
    EXPECT_THAT(list_dependencies(directory / "m.dae"), ElementsAre(texture));
    EXPECT_EQ(load_file(directory.write("m.dae", replace_all(model_dae, "Z_UP", "Y_UP"))).scene.up,
              Up::y);
}

TEST(Importer, ReadsExportedFilesAndRejectsTruncatedOnes) {
    const TemporaryDirectory directory;
    Assimp::Importer importer;
    const aiScene* const box = importer.ReadFile(SUNLIT_SAMPLES_DIR "/stl_binary.stl", 0);
    for (const auto& [format, name] :
         {std::pair("fbxa", "box.fbx"), {"3ds", "box.3ds"}, {"collada", "box.dae"}}) {
        ASSERT_EQ(Assimp::Exporter().Export(box, format, directory / name), aiReturn_SUCCESS);
        const LoadResult actual = load_file(directory / name);
        EXPECT_NEAR(actual.summary.area, 62, 1e-4) << name << actual.error;
        std::filesystem::resize_file(directory / name,
                                     std::filesystem::file_size(directory / name) / 2);
        EXPECT_THAT(load_file(directory / name).error, HasSubstr(name));
    }
    EXPECT_THAT(
        load_file(write_3mf(directory, replace_all(model_3mf, R"(v3="2")", R"(v3="9")"))).error,
        HasSubstr("damaged"));
    EXPECT_THAT(load_file(directory.write("m.3mf", "not an archive")).error, HasSubstr("damaged"));
}

TEST(Importer, ReportsAHelperThatFails) {
    const TemporaryDirectory directory;
    const InputFile source("model.fbx", Buffer<char>(1 << 20, 'x'));
    for (const auto& [script, message] : {std::pair("kill -SEGV $$", "crashed"),
                                          {"while :; do :; done", "timeout of 1 s"},
                                          {"exit 127", "cannot load"},
                                          {"exit 0", "no result"}}) {
        const auto helper = directory.write("helper", std::format("#!/bin/sh\n{}\n", script));
        std::filesystem::permissions(helper, std::filesystem::perms::owner_all);
        EXPECT_THAT(
            [&] { run_import_helper(helper, "fbx", source, std::chrono::seconds(1)); },
            ::testing::ThrowsMessage<Error>(AllOf(HasSubstr("model.fbx"), HasSubstr(message))));
    }
}

}  // namespace
}  // namespace sunlit::test
