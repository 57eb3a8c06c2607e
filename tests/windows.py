"""Works a real window with xdotool."""

import json
import os
import re
import subprocess
from contextlib import contextmanager, suppress

import numpy as np
from PIL import ImageGrab

from helpers import NO_DISPLAY, eventually, load, require


@contextmanager
def xvfb(size="1280x900"):
    require("Xvfb", "xdotool")
    reading, writing = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(writing),
        "-screen",
        "0",
        f"{size}x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        with os.fdopen(reading) as pipe:
            number = pipe.readline().strip()
        assert number, "Xvfb did not start"
        try:
            yield f":{number}"
        finally:
            server.terminate()


class Window:
    def __init__(self, process, display, folder, patience=30):
        self.process, self.display, self.folder = process, display, folder
        self.id = eventually(
            lambda: self.xdotool("search", "--name", "^demofx - ", check=False), patience
        ).split()[0]
        self.xdotool("windowmove", self.id, 0, 0, "windowfocus", self.id)

    def xdotool(self, *words, check=True):
        command, env = ["xdotool", *map(str, words)], {**NO_DISPLAY, "DISPLAY": self.display}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=check).stdout

    @property
    def title(self):
        return self.xdotool("getwindowname", self.id)

    def drag(self, *places, pause=0.04):
        moves = [word for place in places[1:] for word in ("mousemove", *place, "sleep", pause)]
        self.xdotool(
            "mousemove",
            *places[0],
            "sleep",
            pause,
            "mousedown",
            1,
            "sleep",
            pause,
            *moves,
            "mouseup",
            1,
            "sleep",
            pause,
        )

    def seen(self, size):
        return np.asarray(ImageGrab.grab((0, 0, *size), xdisplay=self.display))

    @property
    def has_panel(self):
        return np.abs(self.seen((20, 30))[20, 15] - np.array([38, 41, 51])).max() < 3  # a button's grey

    def show_panel(self):
        self.xdotool("key", "Tab")
        eventually(lambda: self.has_panel)

    def pause(self):
        self.xdotool("key", "space")
        eventually(lambda: "paused" in self.title)

    def screenshot(self):
        before = set(self.folder.glob("[!.]*.png"))
        self.xdotool("key", "s")
        file = eventually(lambda: set(self.folder.glob("[!.]*.png")) - before).pop()
        eventually(lambda: file.stat().st_size)  # its name is claimed first
        return load(file)

    def quit(self):
        self.xdotool("key", "Escape")
        output, errors = self.process.communicate(timeout=30)
        assert self.process.returncode == 0, (output, errors)
        return output + (errors or "")

    @property
    def _probe(self):
        file = self.folder / ".widgets.json"
        assert self.process.poll() is None, self.process.communicate()
        return (
            json.loads(file.read_text()) if file.exists() else {"frame": 0, "is_idle": False, "widgets": {}}
        )

    def find(self, name):
        """The first widget in sight whose path ends as `name` does, and holds its other words in order."""
        pattern = "(^|/)" + "/(.*/)?".join(map(re.escape, name.split("/"))).replace(r"\*", "[^/]*") + "$"
        matches = (widget for path, widget in self._probe["widgets"].items() if re.search(pattern, path))
        return next((widget for widget in matches if widget["is_seen"]), None)

    def place(self, name, across=0.5):
        """The middle of a widget, or a place part of the way across it. It waits for the widget to appear."""
        try:
            left, top, right, bottom = eventually(lambda: self.find(name))["box"]
        except AssertionError:
            raise AssertionError(f"no {name} among {list(self._probe['widgets'])}") from None
        return round(left + across * (right - left)), round((top + bottom) / 2)

    def act(self, *words):
        """Sends input, and waits until the panel has taken all of it in and has been drawn again."""
        self.xdotool(*words)
        frame = self._probe["frame"]
        with suppress(AssertionError):  # a paused window with no panel draws nothing more
            eventually(lambda: (probe := self._probe)["frame"] > frame + 2 and probe["is_idle"], 3)

    def point_at(self, name, across=0.5):
        def is_there():
            self.act("mousemove", *self.place(name, across))
            return (self.find(name) or {}).get("is_hovered")

        eventually(is_there)

    def click(self, *names, button=1):
        for name in names:
            self.point_at(name)
            self.act("click", button)

    def slide(self, name, across):
        self.point_at(name)
        self.act("mousedown", 1)
        self.act("mousemove", *self.place(name, across))
        self.act("mouseup", 1)

    def enter(self, name, text):
        self.click(name)
        self.act("type", "--", text)
        self.act("key", "Return")
