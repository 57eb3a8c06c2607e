"""gl-transitions (github.com/gl-transitions/gl-transitions), under the names of an ISF transition."""

from dataclasses import replace
from pathlib import Path

from demofx.core.effect.params import Number, Param
from demofx.studio.importers.glsl.code import Code
from demofx.studio.importers.host_uniforms import TRANSITION
from demofx.studio.importers.isf_inputs import image_input
from demofx.studio.importers.passes.samplers import FLAT, LINEAR
from demofx.studio.importers.passes.steps import Channel, Parameter
from demofx.studio.importers.shader import UserShader
from demofx.studio.importers.sliders import added_uniforms
from demofx.studio.importers.translation import date_params, host_uniforms, quad_step

_PARAMS = (
    image_input("startImage", "The picture that leaves", is_first=True),
    image_input("endImage", "The picture that arrives", is_first=False),
    Number("progress", 0.5, "How far the transition has come", 0, 1),
)


def read(path: Path, code: Code) -> UserShader:
    params: list[Param] = list(_PARAMS)
    channels = {
        name: Channel(Parameter(name), FLAT, LINEAR, fills_picture=True)
        for name in ("startImage", "endImage")
    }
    for variable in code.globals("uniform"):
        if variable.declaration.type == FLAT and (name := variable.name) not in channels:
            channels[name] = Channel(Parameter(name), FLAT, LINEAR)
            params.append(replace(image_input(name, "", is_first=False), default="clouds"))
    uniforms = host_uniforms(code, TRANSITION) | dict.fromkeys(channels, FLAT) | {"progress": "float"}
    for param, glsl_type in list(added_uniforms(code, uniforms)):
        params.append(param)
        uniforms[param.name] = glsl_type
    step = quad_step(code, path, uniforms, "user/transition_main.glsl", "user/transition.glsl")
    return UserShader(
        path,
        "A gl-transition",
        (*params, *date_params([step])),
        (replace(step, channels=channels),),
        code.program.includes | {path},
    )
