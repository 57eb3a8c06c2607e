import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from demofx.core.gl.context import create_headless
from demofx.studio.gl_tools import make_current
from demofx.studio.live.performing.opener import openings
from demofx.studio.live.performing.session import Session
from demofx.studio.studio_renderer import StudioRenderer
from helpers import DEMOFX, NO_DISPLAY, ROOT
from servers import jack, pulse, stopped_jack, stopped_pulse
from sessions import performed
from windows import Window, xvfb

__all__ = ["jack", "pulse", "stopped_jack", "stopped_pulse"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest by far goes first, so that the others run beside it."""
    items.sort(key=lambda item: "ten_minutes[smoke]" not in item.name)


@pytest.fixture(autouse=True)
def own_config_folder(tmp_path, monkeypatch):
    """So that no test sees or leaves a recovery file or bindings of the user's."""
    for environment in (os.environ, NO_DISPLAY):  # the second is that of the commands that tests run
        monkeypatch.setitem(environment, "DEMOFX_CONFIG_DIR", str(tmp_path / "config/demofx"))


@pytest.fixture(scope="session")
def shared_context():
    ctx = create_headless()
    assert os.environ.get("EXPECTED_RENDERER", "") in ctx.info["GL_RENDERER"]
    yield ctx
    make_current(ctx)
    ctx.release()


@pytest.fixture
def ctx(shared_context):
    make_current(shared_context)
    assert shared_context.error == "GL_NO_ERROR"
    yield shared_context
    make_current(shared_context)
    assert shared_context.error == "GL_NO_ERROR"


@pytest.fixture
def fx(ctx):
    """Makes renderers on the shared context, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda effect, **options: stack.enter_context(StudioRenderer(effect, ctx=ctx, **options))


@pytest.fixture
def still(ctx):
    def draw(effect, time=0, **options):
        with StudioRenderer(effect, ctx=ctx, **options) as renderer:
            renderer.advance(time)
            return renderer.read()

    return draw


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def run(fx, write):
    """Makes a small renderer from the text of a shader or a project."""
    return lambda text, **options: fx(write("shader.txt", text), **{"size": (64, 32)} | options)


@pytest.fixture
def start(ctx, caplog):
    """Opens sessions as the command line would, and closes them after the test."""
    caplog.set_level("INFO", "demofx")
    with ExitStack() as stack:

        def start_session(*effects, **options):
            starts = openings([str(one) for one in effects], options)
            return stack.enter_context(performed(Session(ctx, starts, (48, 32), 1, False)))

        yield start_session


@pytest.fixture
def session(start):
    """Paused, so that a change of scene is a cut."""
    session = start("trails")
    session.paused = True
    return session


@pytest.fixture(scope="session")
def x_display():
    with xvfb() as display:
        yield display


@pytest.fixture
def play(x_display, tmp_path):
    with ExitStack() as stack:

        def start(line, cwd=tmp_path, variables=(), is_first=False, finds_widgets=False, **options):
            env = NO_DISPLAY | {"DISPLAY": x_display, "WIDGETS": str(tmp_path / ".widgets.json")}
            (tmp_path / ".widgets.json").unlink(missing_ok=True)
            env.update(variables)
            if not is_first:  # or a hint would lie over the picture
                (tmp_path / "config/demofx").mkdir(parents=True, exist_ok=True)
                (tmp_path / "config/demofx/panel-opened").touch()
            pipe = subprocess.PIPE
            subprocess.run(["xdotool", "mousemove", "1270", "890"], env=env, check=True)
            process = subprocess.Popen(
                [
                    *([sys.executable, ROOT / "tests/panel_probe.py"] if finds_widgets else DEMOFX),
                    *line.split(),
                ],
                cwd=cwd,
                env=env,
                stdout=pipe,
                stderr=pipe,
                text=True,
                **options,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return Window(process, x_display, tmp_path)

        yield start
