#!/usr/bin/python3
"""Rejects every #include that goes against the layers of docs/design.md."""

import re
import sys
from pathlib import Path

PUBLIC = "sunlit/"
# The public headers that hold plain data, and declare nothing that a layer above defines.
PUBLIC_DATA = [f"sunlit/{name}.hpp" for name in
               "buffer counters fields image material math mesh options ray".split()]
BASE = [PUBLIC, "core/base/", "simd/", "parallel/"]
SCENE = [*BASE, "core/scene/"]
APP = [PUBLIC, "core/base/", "core/io/file/", "apps/common/"]

# What each directory may include besides itself. The longest matching directory decides.
LAYERS: dict[str, list[str]] = {
    "simd/": [],
    "parallel/": ["sunlit/error.hpp"],
    "core/include/": [PUBLIC],
    "core/base/": BASE,
    "core/scene/": BASE,
    "core/io/": SCENE,
    "core/io/file/": BASE,
    "core/abi/": [*PUBLIC_DATA, "simd/quad.hpp"],
    "core/kernel/": [*PUBLIC_DATA, "core/abi/", "simd/"],
    "core/accel/": [*SCENE, "core/abi/"],
    "core/material/": [*SCENE, "core/abi/"],
    "core/render/": [*SCENE, "core/abi/", "core/accel/", "core/material/"],
    "core/batch/": [*SCENE, "core/render/", "core/io/"],
    "apps/common/": APP,
    "apps/perf/": [*APP, "core/render/scalar_baseline.hpp"],
    "apps/cli/": [*APP, "apps/perf/"],
    "apps/mpi/": [*APP, "apps/cli/", "core/batch/mpi/"],
}

# The directories that may include each third-party library.
LIBRARIES = {
    r"xsimd/|\w+intrin\.h|arm_neon\.h": ("simd/",),
    r"(oneapi/)?tbb/|mpi\.h": ("parallel/",),
    r"CLI/": ("apps/",),
    r"assimp/|cpl_|draco/|gdal|isa-l|laszip/|libdeflate|meshopt|ogr_|OpenEXR/|Imf|proj\.h|spng"
    r"|stb_|tiff|tiny_|toml\+\+/|turbojpeg|webp/": ("core/io/", "apps/perf/benchmark/"),
}

PROJECT_PREFIXES = (PUBLIC, "simd/", "parallel/", "core/", "apps/", "bench/", "tests/")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def is_allowed(file: str, header: str, is_quoted: bool) -> bool:
    if not is_quoted and not header.startswith(PROJECT_PREFIXES):
        return all(file.startswith(directories) for pattern, directories in LIBRARIES.items()
                   if re.match(pattern, header))
    layer = max([name for name in LAYERS if file.startswith(name)], key=len, default="")
    if not layer or ".." in header:
        return False
    return header.startswith(tuple([layer] + LAYERS[layer]))


def find_violations(root: Path) -> list[str]:
    violations = []
    for directory in ("simd", "parallel", "core", "apps"):
        for path in sorted((root / directory).rglob("*.[ch]pp")):
            file = path.relative_to(root).as_posix()
            for number, line in enumerate(path.read_text().splitlines(), 1):
                match = INCLUDE.match(line)
                if match and not is_allowed(file, match[2], match[1] == '"'):
                    violations.append(f"{file}:{number}: this layer may not include {match[2]}")
    return violations


if __name__ == "__main__":
    sys.exit("\n".join(find_violations(Path(__file__).resolve().parent.parent)) or None)
