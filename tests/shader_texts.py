"""Small shaders and projects that show a value as bytes."""

import json

from helpers import isf

BUFFER_IDS = {"A": "4dXGR8", "B": "XsXGR8", "C": "4sXGR8", "D": "XdfGR8"}


def showing(bytes_expression, **header):
    return isf(f"void main() {{ gl_FragColor = vec4(vec3({bytes_expression}) / 255.0, 1.0); }}", **header)


def toy(bytes_expression, before=""):
    colour = f"vec4(vec3({bytes_expression}) / 255.0, 0.0)"
    return f"{before}\nvoid mainImage(out vec4 O, in vec2 U) {{ O = {colour}; }}"


def pixel(renderer):
    return renderer.read()[0, 0, :3].tolist()


def storing(value):
    return f"void mainImage(out vec4 O, in vec2 U) {{ O = vec4({value}); }}"


def channel(index, kind, source="", id="", **sampler):
    return {"channel": index, "type": kind, "filepath": source, "id": id, "sampler": sampler}


def buffer(index, letter, **sampler):
    return channel(index, "buffer", id=BUFFER_IDS[letter], **sampler)


def tab(name, code, *inputs):
    """As the site exports it."""
    outputs = [{"channel": 0, "id": BUFFER_IDS[name[-1]]}] if name.startswith("Buffer") else []
    kind = name.split()[0].lower().replace("cube", "cubemap")
    return {"name": name, "type": kind, "code": code, "inputs": list(inputs), "outputs": outputs}


def project(*tabs):
    return json.dumps({"ver": "0.1", "info": {"name": "test"}, "renderpass": tabs})
