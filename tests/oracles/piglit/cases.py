"""The format of piglit's program tests."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from opencl import Type

ARGUMENT = re.compile(r"(\d+)\s+(buffer\s+)?([a-z]+)(\d*)(?:\[(\d+)\])?\s+(.*?)(?:\s+tolerance\s+(\S+)(\s+ulp)?)?")
IMAGE = re.compile(r"(\d+)\s+image\s+(\w+)\s+(.*?)\s+(image_type\s.*)")
SAMPLER = re.compile(r"(\d+)\s+sampler\s+(.*)")
CHANNEL_TYPES = {"FLOAT": "32f", "SIGNED_INT8": "8i", "UNSIGNED_INT8": "8ui"}
MAX_GROUP = 256  # clang's limit for OpenCL kernels


def pairs(text: str) -> dict[str, str]:
    return dict(re.findall(r"(\S+)\s+(\S+)", text))


class Argument:
    def __init__(self, text: str):
        self.spec = ""  # of a sampler, or of an image but for its texels
        if image := IMAGE.fullmatch(text):
            keys = pairs(image[4])
            width, height = int(keys["image_width"]), int(keys["image_height"])
            name = keys["image_channel_order"].lower() + CHANNEL_TYPES[keys["image_channel_data_type"]]
            self.spec = f"image:{name}:{width},{height}"
            text = f"{image[1]} buffer {image[2]}[{width * height}] {image[3]}"
        elif sampler := SAMPLER.fullmatch(text):
            keys = pairs(sampler[2].lower())
            mode = "border" if keys["addressing_mode"] == "clamp" else keys["addressing_mode"]
            coordinates = "normalized" if keys["normalized_coords"] == "1" else "unnormalized"
            self.spec = f"sampler:{keys['filter_mode']},{mode},{coordinates}"
            text = f"{sampler[1]} int 0"
        match = ARGUMENT.fullmatch(text)
        if not match:
            raise ValueError(f"not an argument: {text}")
        index, buffer, base, width, count, values, tolerance, ulp = match.groups()
        self.index, self.is_buffer, self.is_local = int(index), bool(buffer), values.upper() == "NULL"
        self.tolerance, self.in_ulps = float(tolerance or 0), bool(ulp)
        self.type = Type(base, int(width or 1))
        self.data = np.zeros((int(count or 1), self.type.stored_width), self.type.dtype)
        if self.is_local:
            return
        words = [word for word in values.lower().split() if word != "repeat"]
        if self.type.is_float:
            numbers = np.array([float.fromhex(word) if "x" in word else float(word) for word in words])
        else:
            numbers = np.array([int(word, 16 if "x" in word else 10) % 2**64 for word in words], np.uint64)
        self.data[:, : self.type.width] = np.resize(numbers.astype(self.type.dtype), (len(self.data), self.type.width))

    def mismatches(self, raw: bytes) -> list[str]:
        want = self.data[:, : self.type.width].ravel()
        got = np.frombuffer(raw, want.dtype, self.data.size).reshape(self.data.shape)[:, : self.type.width].ravel()
        good = (got == want) | ((got != got) & (want != want))
        if self.tolerance:
            slack = self.tolerance * (np.abs(np.spacing(want)).astype(float) if self.in_ulps else 1)
            good |= np.abs(got.astype(float) - want.astype(float)) <= slack
        return [f"argument {self.index}[{i}]: got {got[i]}, want {want[i]}" for i in np.flatnonzero(~good)]


@dataclass
class Case:
    path: Path
    keys: dict[str, list[str]]

    def text(self, key: str, default: str = "") -> str:
        return self.keys.get(key, [default])[0]

    def sizes(self, key: str, default: str) -> list[int]:
        return [int(word) for word in self.text(key, default).split()][: int(self.text("dimensions", "1"))]

    @property
    def title(self) -> str:
        return f"{self.path.name}: {self.text('name')}"

    @property
    def grid(self) -> list[int]:
        return self.sizes("global_size", "1 1 1")

    @property
    def block(self) -> list[int]:
        """The stated workgroup size, else the largest that divides the grid."""
        block, room = [], MAX_GROUP
        for extent in self.grid:
            block.append(max(size for size in range(1, room + 1) if extent % size == 0))
            room //= block[-1]
        return self.sizes("local_size", "") or block

    def outputs(self) -> list[Argument]:
        return [Argument(text) for text in self.keys["arg_out"]]

    def inputs(self) -> list[Argument]:
        by_index = {argument.index: argument for argument in self.outputs()}
        for argument in by_index.values():
            argument.data.view(np.uint8).fill(0xCD)
        by_index |= {argument.index: argument for argument in map(Argument, self.keys.get("arg_in", []))}
        return [by_index[index] for index in sorted(by_index)]


def read_cases(path: Path) -> list[Case]:
    """Each [test] of a file, with the keys of [config] as defaults."""
    text = path.read_text(errors="replace")
    if path.suffix == ".cl":
        text = "".join(re.findall(r"/\*!(.*?)!\*/", text, re.S)[:1])
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    sections: list[dict[str, list[str]]] = []
    for body in re.split(r"^\s*\[(?:config|test)\]", text, flags=re.M)[1:]:
        sections.append({})
        for key, value in re.findall(r"^\s*(\w+)\s*:[ \t]*(.*?)\s*$", body, re.M):
            sections[-1].setdefault(key, []).append(value)
    return [Case(path, sections[0] | test) for test in sections[1:]]
