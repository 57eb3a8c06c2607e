"""Gets ready for a change while the picture runs on: load on a thread, then create over several frames."""

from collections import deque
from collections.abc import Hashable, Iterable
from contextlib import ExitStack
from itertools import chain

from demofx.core.effect.loading import Resources
from demofx.core.errors import located
from demofx.core.gl.buffers import Steps
from demofx.studio.engine.mixer import Mixer
from demofx.studio.show.scene import Library, Scene, ValueSet


class Preparation:
    """Making one is the loading stage, which makes no GL call. Neither stage changes the picture."""

    def __init__(
        self,
        mixer: Mixer,
        library: Library,
        transition: str | None,
        *,
        new_scene: Scene | None = None,
        changed: Iterable[ValueSet] = (),
        running: Iterable[ValueSet] = (),
    ) -> None:
        """Loads a scene that is to come on, or what the `changed` sets need and the `running` ones lack."""
        self._mixer, self._new_scene, self._loader = mixer, new_scene, mixer.overlay.inherited.loader
        wanted = [*filter(None, [new_scene]), *changed]
        transitions = {(mixer.transitions, transition)}
        transitions |= {(mixer.reveals, path) for holder in wanted for path in holder.reveals.values()}
        self._transitions = [
            (owner, path, library.open_transition(path))
            for owner, path in transitions
            if path and not owner.is_built(path)
        ]
        wanted += [opened for _, _, opened in self._transitions]

        requests_for = self._loader.requests_for
        at_hand = {request.key for holder in running for _, request in requests_for(holder)}
        self._loaded: deque[tuple[str, Hashable, Resources]] = deque()  # each with its address and its key
        self._created: list[tuple[Hashable, Resources]] = []
        with ExitStack() as undo:
            undo.callback(self.close)
            for path, request in chain.from_iterable(map(requests_for, wanted)):
                if request.key not in at_hand:
                    with located(place := ": ".join(path)):
                        self._loaded.append((place, request.key, Resources(request, self._loader.shaders)))
            undo.pop_all()
        self.compiles = any(resources.compiles for _, _, resources in self._loaded)

    def create(self) -> Steps:
        """Uploads and compiles all that was loaded, and leaves it in the loader's stock for nodes to take."""
        while self._loaded:
            place, key, resources = self._loaded[0]
            with located(place):
                yield from resources.create()
            self._created.append(self._loaded.popleft()[1:])
            if self._loader.stock.setdefault(key, resources) is not resources:
                resources.close()
        for owner, path, opened in self._transitions:
            owner.build(path, opened=opened)
            yield
        if self._new_scene:
            yield from self._mixer.scenes.build(self._new_scene)

    def close(self) -> None:
        """Frees whatever no node has taken. Call it after the change, or in its place."""
        while self._loaded:
            self._loaded.pop()[2].close()
        for key, resources in self._created:
            if self._loader.stock.get(key) is resources:
                self._loader.stock.pop(key).close()
