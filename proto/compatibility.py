"""Checks that the protocol still keeps all that baseline.txt promises to clients.

    tests/python/python proto/compatibility.py            fails on any difference
    tests/python/python proto/compatibility.py --accept   adds what is new to the baseline, unless something broke

A promise is one line. It holds whatever a client may rely on, in binary, in JSON or in generated code: so a renamed
field is a break, as much as a renumbered one.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from google.protobuf import descriptor_pb2 as schema

HERE = Path(__file__).resolve().parent
REASONS = HERE.parent / "server" / "language" / "error.cpp"
Field = schema.FieldDescriptorProto


def of_enums(enums: Iterable[schema.EnumDescriptorProto], scope: str, file: str) -> Iterator[str]:
    for enum in enums:
        yield f"{scope}.{enum.name}: enum in {file}"
        yield from (f"{scope}.{enum.name}.{value.name}: {value.number}" for value in enum.value)


def of_field(field: Field, message: schema.DescriptorProto) -> str:
    words = ["repeated"] if field.label == Field.LABEL_REPEATED else ["optional"] if field.proto3_optional else []
    words += [field.type_name.lstrip(".") or Field.Type.Name(field.type).removeprefix("TYPE_").lower()]
    words += [field.json_name, "=", str(field.number)]
    if field.HasField("oneof_index") and not field.proto3_optional:
        words += ["in", message.oneof_decl[field.oneof_index].name]
    return " ".join(words)


def of_messages(messages: Iterable[schema.DescriptorProto], scope: str, file: str) -> Iterator[str]:
    for message in messages:
        name = f"{scope}.{message.name}"
        yield f"{name}: {'map entry' if message.options.map_entry else 'message'} in {file}"
        yield from (f"{name}.{field.name}: {of_field(field, message)}" for field in message.field)
        yield from of_messages(message.nested_type, name, file)
        yield from of_enums(message.enum_type, name, file)


def of_services(services: Iterable[schema.ServiceDescriptorProto], scope: str, file: str) -> Iterator[str]:
    for service in services:
        yield f"{scope}.{service.name}: service in {file}"
        for method in service.method:
            takes = "stream " * method.client_streaming + method.input_type.lstrip(".")
            gives = "stream " * method.server_streaming + method.output_type.lstrip(".")
            yield f"{scope}.{service.name}.{method.name}: {takes} -> {gives}"


def promises(folder: Path, reasons: Path) -> set[str]:
    names = [file.relative_to(folder).as_posix() for file in folder.rglob("*.proto")]
    with tempfile.NamedTemporaryFile() as compiled:
        subprocess.run(["protoc", "-I.", f"--descriptor_set_out={compiled.name}", *names], cwd=folder, check=True)
        files = schema.FileDescriptorSet.FromString(compiled.read()).file
    found = {f"{name}: reason" for name in re.findall(r'return "([A-Z_]+)";', reasons.read_text("utf-8"))}
    for file in files:
        found.update(of_messages(file.message_type, file.package, file.name))
        found.update(of_enums(file.enum_type, file.package, file.name))
        found.update(of_services(file.service, file.package, file.name))
    return found


def check(folder: Path, reasons: Path, accept: bool) -> list[str]:
    """What is wrong, if anything."""
    baseline = folder / "baseline.txt"
    before, now = set(baseline.read_text("utf-8").splitlines()), promises(folder, reasons)
    if broken := sorted(before - now):
        today = dict(line.split(": ", 1) for line in now)
        changes = (line.split(": ", 1) for line in broken)
        return [f"breaking: {name} was `{was}`, and is `{today.get(name, 'gone')}`" for name, was in changes]
    if accept:
        baseline.write_text("".join(f"{line}\n" for line in sorted(now)), "utf-8")
    elif added := sorted(now - before):
        advice = "These break nothing. To keep them for good: tests/python/python proto/compatibility.py --accept"
        return [*(f"new: {line}" for line in added), advice]
    return []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--accept", action="store_true")
    problems = check(HERE, REASONS, parser.parse_args().accept)
    sys.stderr.writelines(f"{problem}\n" for problem in problems)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
