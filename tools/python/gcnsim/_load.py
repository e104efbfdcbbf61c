"""From a file, a binary's content or source text to a module."""

import os
from typing import Any

from . import _core, _options
from ._errors import InputError
from ._module import Module
from ._shader import Shader

_ENDINGS = {"opencl": "cl", "hip": "hip", "llvm": "ll", "asm": "s"}
_GLSL_STAGES = ("comp", "vert", "frag")
_SPIRV_MAGIC = (0x07230203).to_bytes(4, "little")


def load(file: str | os.PathLike[str] | bytes, **options: Any) -> Module:
    """Loads any file that the command line takes, and compiles it if it is source. Bytes are a binary's content."""
    _options.check_names(options)
    if isinstance(file, bytes | bytearray | memoryview):
        if file[:4] == _SPIRV_MAGIC:
            return Shader.from_content(bytes(file), "spv", options)
        return Module(_core.open_code("<bytes>", bytes(file), _options.for_input(options)), options)
    if "\n" in os.fsdecode(file):
        raise InputError("load takes the name of a file; gcnsim.compile takes source text")
    if _core.is_shader_file(os.fsencode(file)):
        return Shader(file, options)
    return Module(_core.open_code(file, None, _options.for_input(options)), options)


def compile(source: str, language: str, **options: Any) -> Module:
    """Compiles source text in "opencl", "hip", "llvm" or "asm", or GLSL for the stage "comp", "vert" or "frag"."""
    _options.check_names(options)
    if language in _GLSL_STAGES:
        return Shader.from_content(source.encode(), language, options)
    if language not in _ENDINGS:
        raise InputError(f"unknown language {language!r}; choose from {', '.join([*_ENDINGS, *_GLSL_STAGES])}")
    code = _core.open_code(f"<source>.{_ENDINGS[language]}", source.encode(), _options.for_input(options))
    return Module(code, options)
