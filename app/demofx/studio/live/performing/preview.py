"""A scene that is worked on off the air, and brought on by a button or by the crossfader."""

from demofx.core.effect.inputs import AudioFeatures
from demofx.core.errors import InputError, log
from demofx.core.paths import NOTHING
from demofx.studio.live.performing.bank import Bank, Slot
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.sounds import Sounds
from demofx.studio.show.events import Cue
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show

_SETTLING_FRAMES = 20  # with no edit, before the scene is made ready for the air
_ECHO = "the sound on the air"


class _Echo:
    """The sound that another session hears."""

    def __init__(self, of: Session) -> None:
        self._of = of

    def features_at(self, tick: int) -> AudioFeatures:
        return self._of.signals.features

    def close(self) -> None:
        pass


def _empty_beside(on_air: Session, slot: Slot) -> Session:
    """A new session for the preview, which hears what the one on the air does."""
    (sounds := Sounds()).offer(_ECHO, _Echo(on_air))
    show = Show.of(LIBRARY.open_effect(NOTHING), audio=_ECHO if on_air.renderer.sound else None)
    bank = Bank({1: slot}, is_default=on_air.bank.is_default, options=on_air.bank.options)
    session = on_air.beside(bank, show.changed({"show.fade": 0}, LIBRARY), sounds)
    session.paused = on_air.paused
    return session


class Preview:
    """A scene that is edited off the air.

    It has its own session, picture and undo. Each edit is copied to the show.
    """

    def __init__(self, on_air: Session) -> None:
        self._on_air = on_air
        self._session: Session | None = None
        self._slot: Slot | None = None
        self._copied: Scene | None = None
        self._still_for = 0  # frames
        self._rest = 0.0  # where the crossfader was when the scene was chosen
        self._mixed: tuple[Slot, Slot] | None = None  # the scenes that the crossfader is between

    def _number_of(self, slot: Slot | None) -> int | None:
        return next((number for number, other in self._on_air.bank.slots.items() if other is slot), None)

    @property
    def number(self) -> int | None:
        return self._number_of(self._slot) if self._slot else None

    @property
    def session(self) -> Session | None:
        """The preview's session, even while its scene is still being built."""
        return self._session

    @property
    def is_ready(self) -> bool:
        return bool(self._session and self._copied)

    @property
    def is_in_hand(self) -> bool:
        """Whether it has just been opened or edited."""
        return bool(self._session) and self._still_for < _SETTLING_FRAMES

    @property
    def is_mixing(self) -> bool:
        return self._on_air.renderer.player.mixed_by_hand is not None

    @property
    def standby(self) -> list[Cue]:
        return [Cue(number)] if self._still_for > _SETTLING_FRAMES and (number := self.number) else []

    def prepare(self, number: int) -> None:
        """The scene that is on is edited on the air, so choosing that one only closes the preview."""
        on_air = self._on_air
        if number not in on_air.bank.slots or not on_air.cueing.is_known(number):
            raise InputError(f"there is no scene {number}; there are {len(on_air.bank.slots)}")
        self.close()
        if number == on_air.show.current:
            return
        scene = on_air.show.scenes.get(number) or on_air.bank.open(number)
        slot = on_air.bank.slots[number]
        self._slot, self._session = slot, _empty_beside(on_air, slot)
        self._rest, self._still_for = on_air.renderer.live("show.crossfader"), 0
        self._session.cue(1, scene, log.error)

    def prepare_next(self) -> None:
        self.prepare(self._on_air.bank.neighbour(self.number or self._on_air.show.current, 1))

    def go(self, toward: int | None = None) -> None:
        if not (self._session and (number := self.number)):
            raise InputError("there is no scene in the preview")
        self._session.changes.finish()
        self._copy(self._session, number)
        self._on_air.cue(number, None, log.error, toward)

    def _copy(self, session: Session, number: int) -> None:
        if session.cueing.chosen or session.scene is self._copied:
            self._still_for += 1
        elif self._copied:
            self._on_air.renderer.player.replace_scene(number, session.scene)
            self._on_air.edits.tweaked((number, session.scene.definition.look), session.scene)
            self._on_air.is_touched = True
            self._copied, self._still_for = session.scene, 0
        elif session.scene is session.opened.scene:
            self.close()  # it could not be built, and has said why
        else:
            self._copied = session.scene

    def _follow_crossfader(self) -> None:
        on_air, place = self._on_air, self._on_air.renderer.live("show.crossfader")
        if (
            self._slot
            and not on_air.cueing.chosen
            and abs(place - round(self._rest)) > abs(self._rest - round(self._rest))
        ):
            self._mixed = on_air.bank.slots[on_air.show.current], self._slot
            self.go(toward=1 - round(self._rest))
        self._rest = place
        if self._mixed and on_air.renderer.player.mixed_by_hand == 0:  # it was pulled all the way back
            leaving, arriving = map(self._number_of, self._mixed)
            if leaving and arriving:
                on_air.renderer.player.send(cue=Cue(leaving, fade=0))
                self.prepare(arriving)

    def update(self) -> None:
        """Call this before each frame."""
        if self._session and (number := self.number) and number != self._on_air.show.current:
            self._session.paused = self._on_air.paused
            self._copy(self._session, number)
        else:
            self.close()
        if self._slot or self._mixed:
            self._follow_crossfader()

    def close(self) -> None:
        if session := self._session:
            if self._copied and (number := self.number) and number != self._on_air.show.current:
                session.changes.finish()
                self._copy(session, number)
            self._session = self._slot = self._copied = None
            session.edits.forget_all()  # they are in the show
            session.close()
