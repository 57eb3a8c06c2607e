"""Saves the set in the window as a show, while the picture runs on."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from demofx.core.errors import DemofxError, InputError, located, log
from demofx.studio.files.preset import is_a_show
from demofx.studio.files.show_writer import show_document
from demofx.studio.live.performing.document import SET, Document, Target
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.collecting import Collection
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show.edits import edits_between
from demofx.studio.show.scene import apply_each
from demofx.studio.show.show import Show


class Question(NamedTuple):
    """A save that waits for the user to look over the files that collecting would copy."""

    path: Path
    with_its_track: bool
    outside: list[Path]  # files that are not in the show's folder
    problems: list[str]  # why anything that the show names would be left out


def whole_show(session: Session) -> Show:
    """The set as a show, with every scene opened."""
    slots = []
    for number, slot in enumerate((slot for slot in session.document.slots if slot.is_known), 1):
        with located(f"scene {number}"):
            slots.append(replace(slot, scene=session.opener.scene_of(slot)))
    bus = session.preview or session.air  # the document's parameters may lack the tempo
    parameters = apply_each(
        session.show, edits_between(bus.parameters, session.show.parameters), LIBRARY
    ).holder.parameters
    return Document(tuple(slots), parameters).as_show(replace(session.opened, audio=session.show.audio))


class ShowSaver:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.progress: float | None = None  # of collecting files
        self.question: Question | None = None  # until `answer` is called or it is set to None
        self._allowed: set[Path] = set()  # the files that the user has agreed to copy
        self._saving: tuple[Future[Question | None], Path, dict[Target, int]] | None = None
        self._thread = ThreadPoolExecutor(1, "saving")

    @property
    def is_saving(self) -> bool:
        return bool(self._saving)

    def save(self, path: Path, collects: bool, with_its_track: bool = True) -> None:
        """Saves the show, on a thread. Before it replaces a file it asks, by raising."""
        session = self._session
        if self._saving:
            raise InputError("the show is still being saved")
        session.take_over()
        show = whole_show(session)
        show = show if with_its_track else replace(show, audio="a playlist")
        if any(path == scene.file or path in scene.documents for scene in show.scenes.values()) or (
            path.is_file() and not is_a_show(path)
        ):
            raise InputError(f"{path.name} is not a show, or is a part of this one; change the name")
        path.parent.mkdir(parents=True, exist_ok=True)
        session.overwrites.check(SET, path)
        task = self._thread.submit(self._write, show, path, collects, with_its_track)
        self._saving, self.progress, self.question = (task, path, dict(session.history.versions)), 0, None

    def answer(self, collects: bool) -> None:
        """Goes on with the save that waits, with or without copying the files that it listed."""
        if question := self.question:
            self._allowed.update(question.outside if collects else ())
            self.question = None
            self.save(question.path, collects, question.with_its_track)

    def _write(self, show: Show, path: Path, collects: bool, with_its_track: bool) -> Question | None:
        document = show_document(path, show, LIBRARY)
        if collects:
            collection = Collection(document.root, show, path.parent)
            if not self._allowed.issuperset(collection.outside):
                return Question(path, with_its_track, collection.outside, collection.problems)
            collection.copy(lambda share: setattr(self, "progress", share))
            for problem in dict.fromkeys(collection.problems):
                log.error(f"not collected: {problem}")
        document.save()
        return None

    def update(self, waits: bool = False) -> None:
        """Ends a save, once it is done."""
        if not self._saving or not (waits or self._saving[0].done()):
            return
        (task, path, versions), self._saving, self.progress = self._saving, None, None
        try:
            self.question = task.result()
        except (DemofxError, OSError) as error:
            log.error(error)
        else:
            if not self.question:
                session = self._session
                session.overwrites.note_saved(SET, path)
                session.history.mark_saved(versions)  # as they were when the save began
                session.opened, session.is_a_show = replace(session.opened, file=path), True

    def close(self) -> None:
        self.update(waits=True)
        self._thread.shutdown()
