"""How each op is spelt. Code is written in GLSL's words, which `Language.translated` changes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}

# Clamps and helpers stand where a GPU leaves undefined what the evaluator defines.
CALLS = {
    **{op: op + "({0})" for op in ("abs", "exp", "sin", "cos", "floor", "fract", "length")},
    **{op: op + "({0}, {1})" for op in ("min", "max", "step", "dot")},
    "copy": "({0})",
    "sqrt": "sqrt(max({0}, 0.0))",
    "rsqrt": "inversesqrt(max({0}, 1.0e-36))",
    "log": "log(max({0}, 1.2e-38))",
    "asin": "asin(clamp({0}, -1.0, 1.0))",
    "acos": "acos(clamp({0}, -1.0, 1.0))",
    "cell": "floor({0})",
    "saturate": "clamp({0}, 0.0, 1.0)",
    "mix": "mix({0}, {1}, {2})",
    "mul_add": "(({0}) * ({1}) + ({2}))",
    "mul_sub": "(({0}) * ({1}) - ({2}))",
    "neg_mul_add": "(({2}) - ({0}) * ({1}))",
    "ddx": "dFdx({0})",
    "ddy": "dFdy({0})",
    "read": "textureLod({name}, {0}, {1})",
    "texels": "vec2(textureSize({name}, 0))",
}
# The operand that may be a number where the result is a vector.
NARROW_OPERAND = {"mix": 2, "min": 1, "max": 1, "step": 0, "select": 0}

# op: (name, arguments, body). A vector's version calls the number's on each component.
_HELPERS = {
    "pow": (
        "power",
        "x e",
        """if (x == 0.0) { return e > 0.0 ? 0.0 : (e == 0.0 ? 1.0 : 3.0e38); }
    float magnitude = pow(abs(x), e);
    if (x > 0.0 || fract(0.5 * e) == 0.0) { return magnitude; }
    return fract(e) == 0.0 ? -magnitude : 0.0;""",
    ),
    "atan2": ("angle", "y x", "return x == 0.0 && y == 0.0 ? 0.0 : atan(y, x);"),
    "linstep": (
        "linear_step",
        "a b x",
        "return a == b ? step(a, x) : clamp((x - a) / (b - a), 0.0, 1.0);",
    ),
    "smoothstep": (
        "smooth_step",
        "a b x",
        "return a == b ? step(a, x) : smoothstep(0.0, 1.0, (x - a) / (b - a));",
    ),
    "cover": (
        "coverage",
        "edge x slope",
        "return slope < 1.0e17 ? clamp((x - edge) * slope + 0.5, 0.0, 1.0) : step(edge, x);",
    ),
    "select": ("choose", "c a b", "return c >= 1.0 ? a : (c > 0.0 ? mix(b, a, c) : b);"),
    "hash": (
        "hashed",
        "a b",
        """uint state = 2654435769u;
    for (int k = 0; k < 2; k++) {
        float seed = k == 0 ? a : b;
        state += seed == 0.0 ? 0u : floatBitsToUint(seed);
        state = (state ^ (state >> 16u)) * 2246822507u;
        state = (state ^ (state >> 13u)) * 3266489909u;
        state = state ^ (state >> 16u);
    }
    return float(state >> 9u) / 8388608.0;""",
    ),
}

# The renderer's choice of mip level. A GPU's own is up to half a level blurrier.
FILTERING = {
    "mip_level": """float mip_level(float texels) {
    float level = floor(log2(max(texels, 1.0)));
    return level + max(texels, 1.0) / exp2(level) - 1.0;
}""",
    "footprint": """float footprint(vec2 texel) {
    float across = length(dFdx(texel));
    float down = length(dFdy(texel));
    return max(min(across, down), 0.7 * max(across, down));
}""",
}


def type_of(size: int) -> str:
    return "float" if size == 1 else f"vec{size}"


def literal(values: Sequence[float]) -> str:
    """A number or vector, in the fewest digits that give back the same floats."""
    parts = [str(np.float32(min(max(value, -3e38), 3e38))) for value in values]
    parts = [part if "." in part else part.replace("e", ".0e") for part in parts]
    return parts[0] if len(parts) == 1 else f"vec{len(parts)}({', '.join(parts)})"


def helper(op: str, sizes: Sequence[int], needed: dict[str, str]) -> str:
    """The name of a function for `op` on operands of these sizes. Its code goes into `needed`."""
    size = max(sizes)
    if op == "normalize":
        body = "return v * inversesqrt(max(dot(v, v), 1.0e-36));"
        needed[f"unit{size}"] = f"vec{size} unit{size}(vec{size} v) {{\n    {body}\n}}"
        return f"unit{size}"
    name, letters, body = _HELPERS[op]
    arguments = list(zip(letters.split(), sizes, strict=True))
    if size > 1:
        each = helper(op, [1] * len(sizes), needed)
        calls = [
            f"{each}({', '.join(arg if n == 1 else f'{arg}.{k}' for arg, n in arguments)})"
            for k in "xyzw"[:size]
        ]
        name += f"_each{size}" if op == "select" and sizes[0] > 1 else str(size)
        body = f"return vec{size}({', '.join(calls)});"
    listing = ", ".join(f"{type_of(n)} {arg}" for arg, n in arguments)
    needed[name] = f"{type_of(size)} {name}({listing}) {{\n    {body}\n}}"
    return name


@dataclass(frozen=True)
class Language:
    """What differs between the targets, within a function."""

    suffix: str
    # Whether `sum_lights` is a loop. If not, there is one light.
    loops: bool = False
    splat: str = "vec{size}({0})"
    # Templates that replace or add to CALLS. "read" and "texels" get a texture's {name}.
    calls: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, str] = field(default_factory=dict)

    def translated(self, source: str) -> str:
        """GLSL's types and functions under this language's names. Comments stay as they are."""
        return re.sub(r"//.*|\w+", lambda found: self.words.get(found[0], found[0]), source)
