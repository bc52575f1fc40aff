"""Makes the package `isqs.v1` from the protocol's definition, whenever the SDK is built.

protoc's own Python refuses any protobuf runtime older than protoc, which would tie users to the builder's version. So
only the descriptors and the type stubs are taken from it, and those suit every runtime.
"""

import importlib.util
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE = Path(__file__).resolve().parent
PROTO = HERE.parent.parent / "proto"
PACKAGE = HERE / "src" / "isqs" / "v1"

MODULE = """\
# Generated from {source}.
from google.protobuf import descriptor_pool as _pool
from google.protobuf.descriptor_pb2 import FileDescriptorSet as _Files
from google.protobuf.internal import builder as _builder
{imports}
DESCRIPTOR = _pool.Default().AddSerializedFile(_Files.FromString({files!r}).file[0].SerializeToString())
_builder.BuildMessageAndEnumDescriptors(DESCRIPTOR, globals())
_builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())
"""


def protoc() -> list[str]:
    if importlib.util.find_spec("grpc_tools"):
        return [sys.executable, "-m", "grpc_tools.protoc"]
    if program := shutil.which("protoc"):
        return [program]
    raise RuntimeError("building isqs needs the package grpcio-tools, or protoc on the PATH")


def module_for(source: Path, scratch: Path) -> str:
    """It also leaves the module's stubs in `scratch`."""
    name = source.relative_to(PROTO).as_posix()
    files = scratch / "descriptors"
    subprocess.run(
        [*protoc(), "-I.", f"--descriptor_set_out={files}", f"--pyi_out={scratch}", name], cwd=PROTO, check=True
    )
    imported = re.findall(r'^import (?:public )?"(.+)\.proto";', source.read_text("utf-8"), re.MULTILINE)
    imports = "".join(f"import {path.replace('/', '.')}_pb2 as _\n" for path in imported)
    return MODULE.format(source=name, imports=imports, files=files.read_bytes())


def exports_of(source: Path) -> str:
    names = re.findall(r"^(?:message|enum) (\w+)", source.read_text("utf-8"), re.MULTILINE)
    return "".join(f"from isqs.v1.{source.stem}_pb2 import {name} as {name}\n" for name in names)


def generate() -> None:
    sources = sorted((PROTO / "isqs" / "v1").glob("*.proto"))
    if not sources and PACKAGE.is_dir():
        # A source distribution has the result, and not the rest of the repository.
        return
    if not sources:
        raise RuntimeError(f"there is no {PROTO}; install the SDK from within a whole checkout, or from its git URL")
    texts = {"__init__.py": '"""The messages of the protocol."""\n\n' + "".join(map(exports_of, sources))}
    with tempfile.TemporaryDirectory() as scratch:
        for source in sources:
            texts[f"{source.stem}_pb2.py"] = module_for(source, Path(scratch))
        texts.update({stubs.name: stubs.read_text("utf-8") for stubs in Path(scratch).rglob("*.pyi")})
    if texts == {file.name: file.read_text("utf-8") for file in PACKAGE.glob("*.py*")}:
        return
    shutil.rmtree(PACKAGE, ignore_errors=True)
    PACKAGE.mkdir()
    for name, text in texts.items():
        (PACKAGE / name).write_text(text, "utf-8")


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        generate()


if __name__ == "__main__":
    generate()
