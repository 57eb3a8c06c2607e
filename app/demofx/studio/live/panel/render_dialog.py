"""Exports the scene, the show or the last take, while the window runs on."""

from dataclasses import replace
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from demofx.core.paths import absolute
from demofx.core.sizes import NAMED_SIZES
from demofx.studio.export.formats import keeps_alpha
from demofx.studio.files.preset import show_to_table
from demofx.studio.files.saving import check_output, unused
from demofx.studio.live.background.export import Export
from demofx.studio.live.background.workers import Source
from demofx.studio.live.messages import printable
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.widgets import ACCENT, ALARM, button, em, gap, label, note, picker, room
from demofx.studio.live.user_folders import working_folder
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track

_SCENE, _OPEN_FILE = "this scene", "the open file"
_FOR_PHONES = ("1080x1080", "1080x1920")
_RATES = ("24", "25", "30", "50", "60")


class RenderDialog:
    def __init__(self, context: Context) -> None:
        self._context, self._session = context, context.session
        self.export: Export | None = None
        self._quality = "full"
        self._what, self._size, self._rate, self._seconds, self._name = _SCENE, "1080p", "60", "10", ""

    @property
    def _files(self) -> dict[str, Path]:
        opened, take = self._session.opened, None if self._session.recorder else self._session.last_take
        is_a_show = opened.events or self._session.is_a_show
        files = {"the last take": take, _OPEN_FILE: opened.file if is_a_show else None}
        return {what: file for what, file in files.items() if file}

    @property
    def _would_lack_edits(self) -> bool:
        return self._what == _OPEN_FILE and bool(self._session.history.unsaved)

    @property
    def _own_sizes(self) -> list[str]:
        """The open file's size, if it has one. One that --size gave is only for the window."""
        size = None if self._session.opener.options.get("size") else self._session.opened.size
        return ["{}x{}".format(*size)] if size else []

    def open(self) -> None:
        self._what = next(iter(self._files), _SCENE)
        named_after = self._files.get(self._what) or Path(f"{self._context.editor.slot.name}.toml")
        self._name = unused(absolute(f"{printable(named_after.stem)}.mp4")).name
        self._size = next(iter(self._own_sizes), self._size)
        self._seconds = "" if is_track(self._session.opened.audio) else "10"
        imgui.open_popup("render")

    def _start(self) -> None:
        session, output = self._session, absolute(self._name.strip())
        check_output(output, force=False)
        source: Source = str(self._files.get(self._what, ""))
        audio = session.opened.audio if is_track(session.opened.audio) else None
        options: dict[str, object] = {}
        if self._what == _OPEN_FILE:
            options = {**session.opener.options, "audio": audio, "scale": 1}
        elif self._what == _SCENE:
            own = replace(
                session.show.parameters,
                values=session.show.parameters.values | {"master": 1.0, "blackout": False},
            )
            source = show_to_table(
                Show.of(self._context.editor.scene, audio=audio, parameters=own), working_folder()
            )
            options = {"duration": self._seconds.strip() or None}
        alpha = session.renderer.transparent and keeps_alpha(output.suffix)
        options |= {"size": self._size, "fps": self._rate, "quality": self._quality, "alpha": alpha}
        self.export = Export(source, output, **options)
        imgui.close_current_popup()

    def draw(self) -> None:
        if not imgui.begin_popup("render"):
            return
        imgui.dummy(ImVec2(em(21), 0))
        choices = {
            "what": [*self._files, _SCENE],
            "size": list(dict.fromkeys([*self._own_sizes, *NAMED_SIZES, *_FOR_PHONES])),
            "fps": list(_RATES),
            "quality": ["full", "draft"],
        }
        chosen = [self._what, self._size, self._rate, self._quality]
        for row, (name, options) in enumerate(choices.items()):
            label(name)
            if (index := picker(f"##{name}", chosen[row], options)) is not None:
                chosen[row] = options[index]
        self._what, self._size, self._rate, self._quality = chosen
        if self._what == _SCENE:
            label("seconds")
            self._seconds = imgui.input_text_with_hint("##seconds", "as long as the track", self._seconds)[1]
        label("file")
        self._name = imgui.input_text("##name", self._name)[1]
        note("The name picks the format: .mp4, .mov, .webm or .gif")
        if self._would_lack_edits:
            note("The file lacks your latest edits. Save the show first, on the Scenes tab", ALARM)
        imgui.begin_disabled(self._would_lack_edits)
        if button("Render", room(), ACCENT):
            self._context.actions.attempt(self._start)
        imgui.end_disabled()
        imgui.end_popup()

    def follow_export(self) -> None:
        if self.export and self.export.report_if_ended():
            self.export = None

    def finish_export(self) -> None:
        if self.export:
            self.export.finish()

    def draw_progress(self) -> None:
        if self.export:
            text = f"{self.export.output.name}  {self.export.progress:.0%}"
            imgui.progress_bar(self.export.progress, ImVec2(room() - em(4.4) - gap(), 0), text)
            imgui.same_line()
            if button("Cancel", room()):
                self.export.cancel()
