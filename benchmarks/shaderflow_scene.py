"""Run by export_speed.py in ShaderFlow's own environment: SHADER OUTPUT SECONDS CRF."""

import sys
from pathlib import Path

from shaderflow.scene import ShaderScene

shader, output, seconds, crf = sys.argv[1:]


class Plasma(ShaderScene):  # type: ignore[misc]
    def build(self) -> None:
        entry = Path(__file__).with_name("shaderflow_main.glsl")
        self.shader.fragment = Path(shader).read_text(encoding="utf-8") + entry.read_text(encoding="utf-8")
        self.shader.texture.anisotropy = self._final.texture.anisotropy = 1


scene = Plasma(backend="headless")
scene.ffmpeg.h264(preset="veryfast", crf=int(crf), x264params=["aq-mode=3", "mbtree=0", "pbratio=1"])
scene.main(output=output, time=float(seconds), width=1920, height=1080, fps=60, subsample=1)
