"""Builds the wheel: an installed tree, a .pth file for its Python packages, and the `tilesim` command."""
import base64
import hashlib
import os
import re
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from typing import Any

TREE = "tilesim_tree"


def _project() -> tuple[str, str]:
    version = re.findall(r"project\(tilesim VERSION (\S+)", Path("CMakeLists.txt").read_text())[0]
    return f"tilesim-{version}", (
        f"Metadata-Version: 2.1\nName: tilesim\nVersion: {version}\n"
        "Summary: A compiler and simulator for AMD AI Engine arrays\nRequires-Python: >=3.11\n"
        "Requires-Dist: numpy>=1.24\nProvides-Extra: bfloat16\nRequires-Dist: ml_dtypes; extra == 'bfloat16'\n")


def _install(folder: Path) -> list[Path]:
    build = folder / "build"
    commands: list[list[Any]] = [["-S", ".", "-B", build, "-DCMAKE_INSTALL_LIBDIR=lib", "-DTILESIM_PYTHON=python3"],
                                 ["--build", build, "--parallel", str(os.cpu_count())],
                                 ["--install", build, "--strip", "--prefix", folder / TREE]]
    for command in commands:
        subprocess.run(["cmake", *command], check=True)
    (folder / TREE / "bin/tilesim").unlink()  # a wheel holds no links, and its own command takes this one's place
    return sorted(path for path in (folder / TREE).rglob("*") if path.is_file())


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    name, metadata = _project()
    tag, info = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform()), f"{name}.dist-info"
    with tempfile.TemporaryDirectory() as folder:
        files = {str(path.relative_to(folder)): (path.read_bytes(), path.stat().st_mode)
                 for path in _install(Path(folder))}
    texts = {"tilesim.pth": f"{TREE}/lib/tilesim/python\n", f"{info}/METADATA": metadata,
             f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: tilesim\nRoot-Is-Purelib: false\nTag: {tag}\n",
             f"{info}/entry_points.txt": "[console_scripts]\ntilesim = tilesim.command:main\n"}
    files.update({path: (text.encode(), 0o100644) for path, text in texts.items()})
    record = [f"{path},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},"
              f"{len(data)}\n" for path, (data, _) in files.items()]
    files[f"{info}/RECORD"] = ("".join(record) + f"{info}/RECORD,,\n").encode(), 0o100644
    with zipfile.ZipFile(Path(wheel_directory, f"{name}-{tag}.whl"), "w") as wheel:
        for path, (data, mode) in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = mode << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return f"{name}-{tag}.whl"


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    name, metadata = _project()
    subprocess.run(["git", "archive", f"--prefix={name}/", f"--add-virtual-file={name}/PKG-INFO:{metadata}",
                    f"--output={sdist_directory}/{name}.tar.gz", "HEAD"], check=True)
    return f"{name}.tar.gz"
