"""The preview shows one scene of the document off the air, until a button or the crossfader brings it on."""

from contextlib import ExitStack
from dataclasses import replace

from demofx.core.clock import SECOND
from demofx.core.effect.inputs import AudioFeatures
from demofx.core.errors import InputError, log
from demofx.core.paths import NOTHING
from demofx.studio import limits
from demofx.studio.live.performing.bus import Bus
from demofx.studio.live.performing.document import SHOW
from demofx.studio.live.performing.pace import Pace
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.sounds import Sounds
from demofx.studio.show.edits import edits_between
from demofx.studio.show.events import Cue, Music
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show
from demofx.studio.show.sound import Sound, is_track
from demofx.studio.studio_renderer import StudioRenderer

_SETTLING_FRAMES = 20  # with no edit, before the scene is made ready for the air
# The flicks by which the preview's clocks may differ from the air's. Each correction can make a video seek.
_MOST_DRIFT = SECOND // 4


class _Echo:
    """The sound that a session hears."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def features_at(self, tick: int) -> AudioFeatures:
        return self._session.signals.features

    def close(self) -> None:
        pass


class _Echoes(Sounds):
    """The preview's sounds. Any track or input gives what the air hears, so that none is opened twice."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._echo = _Echo(session)

    def open(self, audio: str | None) -> Sound | None:
        return self._echo if audio else None


def _keep_in_step(bus: Bus, session: Session) -> None:
    """Gives the preview's bus the air's track and clocks, on which captions, tags and keyframes depend."""
    air, player = session.air.player, bus.player
    is_adrift = is_track(air.show.audio) and abs(air.track_time - player.track_time) > _MOST_DRIFT
    if is_adrift or air.show.audio != player.show.audio:
        player.send(music=Music(air.show.audio, air.track_time))
    if abs(air.position - player.position) > _MOST_DRIFT:
        player.send(position=air.position)


def _blank_bus(session: Session) -> Bus:
    """A black picture at the air's place in the show. It is silent until `_keep_in_step` is called."""
    air = session.renderer
    blank = replace(LIBRARY.open_effect(NOTHING), seed=limits.SEED)  # so that any scene takes its place
    show = Show.of(blank, position=session.position)
    show = show.changed(
        {f"show.{name}": session.show.parameters[name] for name in ("bpm", "tempo_factor")}, LIBRARY
    )
    renderer = StudioRenderer(
        show,
        size=air.size,
        alpha=air.transparent,
        ctx=air.ctx,
        sounds=_Echoes(session),
        is_live=bool(session.warm_cache),
    )
    renderer.player.on_failed_keyframe = log.error
    return Bus(renderer, session.warm_cache, fades=False)


class Preview:
    """The show's own layers are in it too. Edits that are made to them here go on the air with the scene."""

    def __init__(self, session: Session) -> None:
        self._session, self._pace = session, Pace()
        self._kept: Scene | None = None  # as the air's player was last given it
        self._still_for = 0  # frames
        self._rest = 0.0  # where the crossfader was when the scene was chosen
        self._mixed: tuple[int, int] | None = None  # the ids of the slots that the crossfader is between

    @property
    def number(self) -> int | None:
        return self._session.document.numbers.get(self._session.previewed or 0)

    @property
    def is_mixing(self) -> bool:
        return self._session.air.player.mixed_by_hand is not None

    @property
    def on_air(self) -> tuple[int, ...]:
        """The ids of the slots that the audience sees: two while the crossfader is between them."""
        return self._mixed if self._mixed and self.is_mixing else (self._session.on_air.id,)

    @property
    def standby(self) -> list[Cue]:
        return [Cue(number)] if self._still_for > _SETTLING_FRAMES and (number := self.number) else []

    def prepare(self, number: int) -> None:
        """The scene that is on is edited on the air, so choosing that one only closes the preview."""
        session = self._session
        slot = session.slot(session.document.numbered(number).id)
        if number == session.show.current:
            return self.close()
        with ExitStack() as undo:
            undo.callback((bus := _blank_bus(session)).close)
            bus.paused = session.paused
            bus.follow(session.opener.scene_of(slot))
            bus.follow(session.document.parameters)
            undo.pop_all()
        self._hand_over()
        session.close_preview()
        session.preview, session.previewed = bus, slot.id
        self._rest, self._still_for = session.renderer.live("show.crossfader"), 0

    def prepare_next(self) -> None:
        session = self._session
        self.prepare(
            session.document.neighbour(self.number or session.show.current, 1, session.opener.errors)
        )

    def go(self, toward: int | None = None) -> None:
        if not (number := self.number):
            raise InputError("there is no scene in the preview")
        self._session.cue(number, log.error, toward)

    def _hand_over(self) -> None:
        """Gives the air the scene as it has been edited."""
        session = self._session
        if session.preview and (number := self.number):
            self._kept = session.preview.scene
            if number == session.show.current:
                session.air.follow(self._kept)
            else:
                session.keep_scene(number, self._kept)

    def close(self) -> None:
        """Edits of the show's layers go on the air if the scene has. Otherwise they are taken back."""
        session = self._session
        if not (bus := session.preview):
            return
        with ExitStack() as cleanup:
            cleanup.callback(session.close_preview)
            self._hand_over()
            if self.number == session.show.current:
                session.air.follow(bus.parameters)
            elif edits_between(bus.parameters, session.air.parameters):
                document = replace(session.document, parameters=session.air.parameters)
                session.commit("closing the preview", SHOW, document, is_off_air=True)
                log.info("The preview's changes to the show's layers stayed off the air; Undo puts them on")

    def _follow_crossfader(self) -> None:
        session, place = self._session, self._session.renderer.live("show.crossfader")
        end = round(self._rest)
        if session.previewed and not session.cueing.chosen and abs(place - end) > abs(self._rest - end):
            self._mixed = session.on_air.id, session.previewed
            self.go(toward=1 - end)
        self._rest = place
        if self._mixed and session.air.player.mixed_by_hand == 0:  # it was pulled all the way back
            leaving, arriving = map(session.document.numbers.get, self._mixed)
            if leaving and arriving:
                session.air.player.send(cue=Cue(leaving, fade=0))
                self.prepare(arriving)

    def update(self) -> None:
        """Call this before each frame."""
        session = self._session
        if session.preview:
            _keep_in_step(session.preview, session)
        if session.preview and not session.preview.is_loading and session.preview.scene is not self._kept:
            self._hand_over()
            self._still_for = 0
        self._still_for += 1
        if session.previewed or self._mixed:
            self._follow_crossfader()
        if self.number in (None, session.show.current):
            self.close()

    def advance(self, seconds: float) -> None:
        if (bus := self._session.preview) and not bus.paused:
            bus.run(self._pace.step(0, seconds, is_real=False, has_ticks=bus.renderer.feedback))

    def work_ahead(self) -> None:
        if bus := self._session.preview:
            bus.work_ahead()
            if bus.scene.identity is bus.renderer.opened.scene.identity:  # it failed, and has said why
                self._session.close_preview()
