#!/usr/bin/env python3
"""Write room.glb, street.glb and still_life.glb, the models of the lighting examples.

Usage: make_lighting_scenes.py DIRECTORY
"""

import json
import math
import random
import struct
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Vector = Sequence[float]
Profile = list[tuple[float, float]]
Rows = Sequence[Sequence[tuple[Vector, Vector]]]


class Model:
    """Collects one glTF primitive for each material."""

    def __init__(self) -> None:
        self.primitives: dict[str, tuple[list[Vector], list[int]]] = {}

    def add_polygon_grid(self, material: Json, rows: Rows) -> None:
        """Adds the quads between rows of (position, normal) pairs."""
        vertices, indices = self.primitives.setdefault(json.dumps(material), ([], []))
        width = len(rows[0])
        for row in range(len(rows) - 1):
            for column in range(width - 1):
                a = len(vertices) + row * width + column
                indices += [a, a + 1, a + width + 1, a, a + width + 1, a + width]
        vertices += [(*position, *normal) for row in rows for position, normal in row]

    def add_box(self, material: Json, lower: Vector, upper: Vector) -> None:
        for axis in range(3):
            u, v = (axis + 1) % 3, (axis + 2) % 3
            for side, sign in ((lower, -1), (upper, 1)):
                normal = [sign * (i == axis) for i in range(3)]
                rows = [
                    [
                        ([{axis: side, u: a, v: b}[i][i] for i in range(3)], normal)
                        for a in (lower, upper)[::sign]
                    ]
                    for b in (lower, upper)
                ]
                self.add_polygon_grid(material, rows)

    def add_revolution(
        self, material: Json, base: Vector, profile: Profile, step_count: int = 48
    ) -> None:
        """Revolves (radius, height) points around the vertical through `base`."""
        rows = []
        for i, (radius, height) in enumerate(profile):
            (r0, h0), (r1, h1) = profile[max(i - 1, 0)], profile[min(i + 1, len(profile) - 1)]
            length = math.hypot(r1 - r0, h1 - h0)
            outward, upward = (h1 - h0) / length, (r0 - r1) / length
            angles = [2 * math.pi * step / step_count for step in range(step_count + 1)]
            rows.append(
                [
                    (
                        (base[0] + radius * x, base[1] + height, base[2] + radius * z),
                        (outward * x, upward, outward * z),
                    )
                    for x, z in ((math.sin(angle), math.cos(angle)) for angle in angles)
                ]
            )
        self.add_polygon_grid(material, rows)

    def add_sphere(self, material: Json, base: Vector, radius: float, step_count: int = 48) -> None:
        count = step_count // 2
        angles = [math.pi * i / count for i in range(count + 1)]
        profile = [(radius * math.sin(a), radius * (1 - math.cos(a))) for a in angles]
        self.add_revolution(material, base, profile, step_count)

    def write(self, path: Path) -> None:
        data = b""
        views: list[Json] = []
        accessors: list[Json] = []
        primitives: list[Json] = []

        def add_accessor(code: str, values: Vector, description: Json) -> int:
            nonlocal data
            packed = struct.pack(f"<{len(values)}{code}", *values)
            views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)})
            data += packed + bytes(-len(packed) % 4)
            accessors.append({"bufferView": len(views) - 1, **description})
            return len(accessors) - 1

        for vertices, indices in self.primitives.values():
            vector: Json = {"componentType": 5126, "type": "VEC3", "count": len(vertices)}
            axes = list(zip(*vertices))[:3]
            bounds = {"min": [min(a) for a in axes], "max": [max(a) for a in axes]}
            positions = [x for v in vertices for x in v[:3]]
            attributes = {
                "POSITION": add_accessor("f", positions, vector | bounds),
                "NORMAL": add_accessor("f", [x for v in vertices for x in v[3:]], vector),
            }
            scalar = {"componentType": 5123, "type": "SCALAR", "count": len(indices)}
            primitives.append(
                {
                    "attributes": attributes,
                    "indices": add_accessor("H", indices, scalar),
                    "material": len(primitives),
                }
            )
        document = {
            "asset": {"version": "2.0"},
            "extensionsUsed": ["KHR_materials_transmission"],
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": primitives}],
            "materials": [json.loads(material) for material in self.primitives],
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{"byteLength": len(data)}],
        }
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(data), b"BIN") + data
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def make_material(color: Vector, roughness: float = 0.9, metallic: float = 0) -> Json:
    factors: Json = {"metallicFactor": metallic, "roughnessFactor": roughness}
    parameters = {"baseColorFactor": [*color, 1], **factors}
    return {"pbrMetallicRoughness": parameters, "doubleSided": True}


def make_glass(color: Vector) -> Json:
    extension = {"KHR_materials_transmission": {"transmissionFactor": 1}}
    return make_material(color, 0) | {"extensions": extension}


def sample_profile(
    radius_function: Callable[[float], float], height: float, count: int = 24
) -> Profile:
    return [(radius_function(i / count), height * i / count) for i in range(count + 1)]


def make_vase_profile(size: float) -> Profile:
    return sample_profile(lambda t: size * (0.2 + 0.11 * math.sin(6.1 * t - 0.3)), size)


def make_room() -> Model:
    model, generator = Model(), random.Random(1)
    plaster, oak = make_material((0.8, 0.78, 0.74)), make_material((0.42, 0.25, 0.12), 0.6)
    steel, fabric = make_material((0.03, 0.03, 0.035), 0.6), make_material((0.08, 0.2, 0.27))
    model.add_box(plaster, (-3.2, -0.2, -3.2), (3.2, -0.02, 3.2))
    for i in range(30):
        shade = generator.choice((0.9, 1, 1.1))
        board = make_material((0.46 * shade, 0.31 * shade, 0.18 * shade), 0.6)
        model.add_box(board, (i / 5 - 3, -0.02, -3), (i / 5 - 2.803, 0, 3))
    model.add_box(plaster, (-3.2, 2.8, -3.2), (3.2, 3, 3.2))
    model.add_box(plaster, (-3.2, -0.1, -3.2), (3.2, 2.9, -3))
    model.add_box(plaster, (-3.2, -0.1, 3), (3.2, 2.9, 3.2))
    model.add_box(make_material((0.62, 0.25, 0.14)), (3, -0.1, -3), (3.2, 2.9, 3))
    # The west wall, with two glazed windows.
    for south, north in ((-3, -2.3), (-0.7, 0.3), (1.9, 3)):
        model.add_box(plaster, (-3.2, 0.5, south), (-3, 2.5, north))
    model.add_box(plaster, (-3.2, -0.1, -3), (-3, 0.5, 3))
    model.add_box(plaster, (-3.2, 2.5, -3), (-3, 2.9, 3))
    for z in (-1.5, 1.1):
        model.add_box(steel, (-3.14, 0.5, z - 0.02), (-3.1, 2.5, z + 0.02))
        for y in (1.16, 1.83):
            model.add_box(steel, (-3.135, y - 0.02, z - 0.8), (-3.105, y + 0.02, z + 0.8))
        pane = [[((-3.12, y, z + dz), (1, 0, 0)) for dz in (0.8, -0.8)] for y in (0.5, 2.5)]
        model.add_polygon_grid(make_glass((0.98, 0.99, 0.99)), pane)
    # A sofa, a table with a vase, and shelves of books.
    model.add_box(fabric, (-2.2, 0.12, -2.9), (0, 0.44, -2))
    model.add_box(fabric, (-2.2, 0.44, -2.9), (0, 0.88, -2.66))
    for x in (-2.38, 0):
        model.add_box(fabric, (x, 0, -2.9), (x + 0.18, 0.62, -2))
    model.add_box(oak, (-1.7, 0.36, -1.3), (-0.4, 0.4, -0.55))
    for x in (-1.66, -0.48):
        for z in (-1.26, -0.63):
            model.add_box(steel, (x, 0, z), (x + 0.04, 0.36, z + 0.04))
    ceramic = make_material((0.8, 0.8, 0.78), 0.4)
    model.add_revolution(ceramic, (-0.8, 0.4, -0.9), make_vase_profile(0.4))
    model.add_sphere(make_material((0.9, 0.7, 0.35), 0.05, 1), (-1.35, 0.4, -0.85), 0.1)
    model.add_box(make_material((0.75, 0.55, 0.12)), (-1.7, 1.3, -3), (-0.5, 2.1, -2.97))
    for x in (0.9, 2.56):
        model.add_box(oak, (x, 0, -3), (x + 0.04, 2.04, -2.65))
    covers = [(0.5, 0.08, 0.05), (0.07, 0.17, 0.35), (0.7, 0.65, 0.5), (0.1, 0.25, 0.14)]
    for shelf in range(6):
        y, x = 0.4 * shelf, 0.96
        model.add_box(oak, (0.94, y, -3), (2.56, y + 0.04, -2.66))
        while shelf < 5 and x < generator.uniform(1.7, 3.6) and x < 2.45:
            upper = (x + generator.uniform(0.03, 0.07), y + generator.uniform(0.24, 0.35), -2.72)
            model.add_box(make_material(generator.choice(covers)), (x, y + 0.04, -2.95), upper)
            x = upper[0] + 0.004
    return model


def make_street() -> Model:
    model, generator = Model(), random.Random(2)
    stone, window = make_material((0.55, 0.53, 0.5)), make_material((0.03, 0.04, 0.05), 0.4)
    facades = [(0.75, 0.68, 0.55), (0.55, 0.24, 0.15), (0.78, 0.77, 0.73), (0.7, 0.5, 0.22)]
    model.add_box(make_material((0.16, 0.16, 0.17)), (-20, -0.5, -62), (20, 0, 20))
    model.add_box(make_material(facades[2]), (-16, 0, -62), (16, 12, -58))
    for sign in (-1, 1):

        def add_box(
            material: Json, near: float, far: float, bottom: float, top: float,
            z0: float, z1: float, sign: int = sign
        ) -> None:
            x0, x1 = sorted((sign * near, sign * far))
            model.add_box(material, (x0, bottom, z0), (x1, top, z1))

        add_box(stone, 4, 7, 0, 0.15, -58, 20)
        for z in range(-52, 20, 9):
            storey_count = generator.randint(3, 5)
            facade = make_material(generator.choice(facades))
            add_box(facade, 7, 16, 0, 3 * storey_count + 1, z, z + 9)
            add_box(stone, 6.6, 7, 3 * storey_count + 0.6, 3 * storey_count + 0.9, z, z + 9)
            for y in range(1, 3 * storey_count, 3):
                for start in (z + 1, z + 3.9, z + 6.8):
                    add_box(window, 6.96, 7, y, y + 1.7, start, start + 1.2)
                    depth = 6.2 if y == 4 and start == z + 3.9 else 6.8
                    add_box(stone, depth, 7, y - 0.15, y, start - 0.2, start + 1.4)
    return model


def make_still_life() -> Model:
    model = Model()
    model.add_box(make_material((0.5, 0.48, 0.45), 0.7), (-1.5, -0.08, -0.8), (1.5, 0, 0.8))
    copper = make_material((0.95, 0.6, 0.42), 0.18, 1)
    model.add_revolution(copper, (-0.85, 0, -0.2), make_vase_profile(1.15))
    model.add_sphere(make_material((0.88, 0.88, 0.9), 0.03, 1), (-0.1, 0, 0.25), 0.3, 64)
    model.add_sphere(make_material((0.6, 0.05, 0.04), 0.35), (0.55, 0, 0.5), 0.16)
    model.add_box(make_material((0.8, 0.8, 0.78), 0.6), (0.65, 0, -0.6), (1.2, 0.45, -0.1))
    model.add_sphere(make_material((1, 0.77, 0.34), 0.3, 1), (0.92, 0.45, -0.35), 0.18)
    bottle = sample_profile(lambda t: 0.135 + 0.085 * math.tanh(14 * (0.66 - t)), 1.2, 32)
    model.add_revolution(make_glass((0.5, 0.82, 0.62)), (0.2, 0, -0.35), bottle)
    goblet = sample_profile(
        lambda t: 0.015 + 0.13 * math.exp(-40 * t)
        + 0.16 * math.pow(max(math.sin(4.2 * (t - 0.42)), 0), 0.6),
        0.62,
        48,
    )
    model.add_revolution(make_glass((0.9, 0.93, 0.97)), (1.08, 0.001, 0.38), goblet)
    return model


if __name__ == "__main__":
    models = {"room": make_room(), "street": make_street(), "still_life": make_still_life()}
    for name, model in models.items():
        model.write(Path(sys.argv[1]) / f"{name}.glb")
