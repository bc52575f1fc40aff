"""What a session is made of: a bundled scenario, a file with all that it imports, or text."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from isqs import v1
from isqs._values import Argument, to_setting

#: A bundled scenario's name, the path of an `.isq` or `.inp` file, or what `source` gives.
Model: TypeAlias = "str | os.PathLike[str] | v1.Source"

# Comments and other texts are matched too, so that nothing within them is.
_IMPORT = re.compile(r'//[^\n]*|/\*.*?\*/|\bimport\s+"((?:[^"\\\n]|\\.)*)"|"(?:[^"\\\n]|\\.)*"', re.DOTALL)


def source(text: str, name: str = "model.isq") -> v1.Source:
    """A model from its text. It is EPANET input if the name ends in `.inp`."""
    return v1.Source(main=v1.SourceFile(name=name, content=text.encode()))


def _imports_of(file: v1.SourceFile) -> Iterator[str]:
    is_wide = file.content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = file.content.decode("utf-16" if is_wide else "utf-8", "replace")
    for name in filter(None, _IMPORT.findall(text)):
        yield os.path.normpath(os.path.join(os.path.dirname(file.name), re.sub(r"\\(.)", r"\1", name)))


def _read(path: str) -> v1.SourceFile:
    return v1.SourceFile(name=Path(path).as_posix(), content=Path(path).read_bytes())


def _load(path: str) -> v1.Source:
    files = [_read(path)]
    known = {os.path.normpath(path)}
    for file in files:
        for name in _imports_of(file):
            # Of one that is missing, the server tells the line that imports it.
            if name not in known and os.path.isfile(name):
                known.add(name)
                files.append(_read(name))
    return v1.Source(main=files[0], imports=files[1:])


def session_request(
    model: Model, role: str, settings: Mapping[str, Argument] | None, tolerance: float | None
) -> v1.CreateSessionRequest:
    request = v1.CreateSessionRequest(role=role, tolerance=tolerance)
    request.settings.update({name: to_setting(value) for name, value in (settings or {}).items()})
    if isinstance(model, v1.Source):
        request.source.CopyFrom(model)
    elif isinstance(model, str) and re.fullmatch(r"\w*", model):
        request.scenario = model
    else:
        request.source.CopyFrom(_load(os.fspath(model)))
    return request
