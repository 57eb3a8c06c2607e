"""Constants that reach a fragment shader by way of the vertex shader.

Software GL pays for every uniform at every pixel (0.4 ms a number at 1080p), and nothing for a flat
input. So a full-size pass declares `flat in vec3 tint;`, and is given `tint` like any uniform.
"""

import re

from demofx.gl.source import Source

PREFIX = "relayed_"
_FLAT_INPUT = re.compile(r"^flat in (\w+) (\w+)(\[\d+\])?;", re.MULTILINE)


def with_relays(vertex: Source, fragment: Source) -> Source:
    """The vertex shader, passing on as uniforms the flat inputs that it does not itself provide."""
    provided = set(re.findall(r"\bout \w+ (\w+)", vertex.text))
    declarations = copies = ""
    for kind, name, length in _FLAT_INPUT.findall(fragment.text):
        if name not in provided:
            declarations += f"uniform {kind} {PREFIX}{name}{length}; flat out {kind} {name}{length}; "
            copies += f" {name} = {PREFIX}{name};"
    return vertex.rewritten(
        lambda text: text.replace("void main() {", f"{declarations}void main() {{{copies}")
    )
