"""A scene as it runs: its effect, and a node for each of its parts. Every time here is the player's.

Pixels go forwards. `Node.draw` draws the effect, lays each layer on it, and passes that through each filter.

A change has two steps, so that one that fails leaves the picture as it was. `prepare` makes all that the
change needs, and may raise. It returns a commit, which puts that in place and cannot fail.
"""

import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

from demofx.core.clock import TICK
from demofx.core.effect.colours import Stops
from demofx.core.effect.effect import Conditions, Effect
from demofx.core.effect.frames import DisplayFrame, Frame, empty_frame
from demofx.core.effect.images import set_sampling
from demofx.core.effect.inputs import Key, Pointer
from demofx.core.effect.instance import Instance
from demofx.core.effect.loading import Resources
from demofx.core.effect.output import converted
from demofx.core.effect.params import ColourSpace, Image, Values
from demofx.core.errors import located, warn_once
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.paths import is_name
from demofx.core.sizes import Size, scaled
from demofx.studio.engine.compositor import AS_IT_IS, composite, cross_faded, on_layer
from demofx.studio.engine.environment import Reveals, SceneEffect, SceneEnvironment
from demofx.studio.engine.grading import graded
from demofx.studio.engine.loader import Loader, param_for
from demofx.studio.engine.pointers import HeldPointers
from demofx.studio.show.layers import CROSS_FADE, FILTER_INPUT, FILTERS, LAYERS, PLACEMENT
from demofx.studio.show.modulation import Modulation
from demofx.studio.show.scene import Scene, ValueSet
from demofx.studio.show.signals import Signals

Commit = Callable[[], None]


@dataclass
class Inherited:
    """What a node takes from its parent."""

    loader: Loader
    conditions: Conditions
    signals: Signals
    transparent: bool = False
    entered: int = 0  # when the scene came on
    seed: int = 0
    reveals: Reveals | None = None
    takes_palette: bool = False  # whether `show.palette` recolours it: true of a scene and its own layers


class Group:
    """The running parts of a value set. On its own it holds the show's layers; a Node adds an effect."""

    def __init__(self, inherited: Inherited, time: int) -> None:
        self.inherited, self._time = replace(inherited), time
        self.gpu = BufferPool(inherited.loader.shaders)
        self.parts: dict[str, Node] = {}
        self.layers: dict[str, Node] = {}  # those of the parts that are layers, the lowest first
        self.filters: dict[str, Node] = {}
        self.stages: list[Frame] = []  # the effect's own frame and each filter's, as they were last drawn
        self.shapes: dict[str, float] = {}  # each layer's width over its height, as it was last drawn
        self._held = HeldPointers()  # as fractions of the output
        self._frames: dict[str, Frame] = {}  # what has been drawn at this moment, so as not to draw it twice

    def prepare_parts(self, holder: ValueSet, time: int, saved: frozenset[Path], undo: ExitStack) -> Commit:
        """Parts that are running already run on. New ones are made, and `undo` would free them."""
        self._time, parts, commits = time, {}, []
        if reveals := self.inherited.reveals:
            for address, path in holder.reveals.items():
                with located(address):
                    reveals.build(path)
        for name, scene in holder.parts.items():
            param = param_for(holder, name)
            if name in self.parts and self.parts[name].scene.identity is scene.identity:
                parts[name] = self.parts[name]
                commits.append(parts[name].prepare(scene, time, saved, undo, param))
                continue
            transparent = param.is_mask or (param.follows_alpha and self.inherited.transparent)
            is_a_layer = any(entry.name == name for entry in holder.stacks[LAYERS])
            takes_palette = is_a_layer and self.inherited.takes_palette
            with located(name):
                inherited = replace(self.inherited, transparent=transparent, takes_palette=takes_palette)
                parts[name] = Node(scene, inherited, time, param)
            undo.callback(parts[name].release)

        def commit() -> None:
            for commit_part in commits:
                commit_part()
            for gone in set(self.parts.values()) - set(parts.values()):
                gone.release()
            self.parts = parts
            self.layers = {entry.name: parts[entry.name] for entry in holder.stacks[LAYERS]}
            self.filters = {entry.name: parts[entry.name] for entry in holder.stacks[FILTERS]}
            self._frames.clear()
            self._follow_pointer(time)

        return commit

    def with_layers(self, frame: Frame, time: int, on_top: bool) -> Frame:
        """Lays the layers on a frame, the lowest first: those that go after the filters, or the others."""
        conditions, count = self.inherited.conditions, 0
        for name, layer in self.layers.items():
            placement = layer.shown_at(time)
            if not placement and not layer.stages:
                layer.image(time)  # even a hidden layer is drawn once, so that fading it in compiles nothing
            if not placement or placement["on_top"] != on_top:
                continue
            image, size = layer.image(time), conditions.size
            self.shapes[name] = image.size[0] / image.size[1]
            if image.size == frame.size < size and not (image.is_exact or frame.is_exact):
                size = image.size  # both come from `draw_smaller`
            elif (on_top or not self.filters) and (image.size != size or frame.size > size):
                size = conditions.sharp_size
            if placement["reveal"] < 1 or placement["leave"]:
                image, placement = self._revealed(image, placement, size)
            # Two targets take turns, since a pass cannot read the one that it draws into.
            target = self.gpu.scratch(f"{'on top' if on_top else 'layered'} {count % 2}", size)
            frame, count = composite(self.gpu, target, frame, image, placement, conditions.aspect), count + 1
        return frame

    def _revealed(self, image: DisplayFrame, placement: Values, size: Size) -> tuple[DisplayFrame, Values]:
        """A layer that is part of the way through its transition, and the placement to lay that on with."""
        gpu, reveals, come, gone = self.gpu, self.inherited.reveals, placement["reveal"], placement["leave"]
        if placement["transition"] == CROSS_FADE or not reveals:
            return image, placement | {"opacity": placement["opacity"] * come * (1 - gone)}
        # The layer is moved into place first, so that the transition has the whole picture to blow across.
        blending = {name: placement[name] for name in ("opacity", "blend", "shadow")}
        moving = placement | {name: AS_IT_IS[name] for name in blending}
        aspect = self.inherited.conditions.aspect
        placed = composite(gpu, gpu.scratch("placed", size), empty_frame(gpu), image, moving, aspect)
        return reveals.reveal(placement["transition"], placed, come, gone), AS_IT_IS | blending

    def walk(self, prefix: str = "") -> Iterator[tuple[str, "Node"]]:
        """Every node in it, each with the start of its addresses."""
        for name, part in self.parts.items():
            yield from part.walk(f"{prefix}{name}.")

    @property
    def needs_ticks(self) -> bool:
        """Whether anything in it has feedback, or values that move."""
        return any(part.needs_ticks for part in self.parts.values())

    @property
    def has_feedback(self) -> bool:
        return any(node.effect.feedback for _, node in self.walk())

    @property
    def needs_warming(self) -> bool:
        return any(node.effect.feedback and not node.effect.is_footage for _, node in self.walk())

    def start_clocks(self, time: int, only_footage: bool = False) -> None:
        """Makes `time` the time 0 of its footage, and unless `only_footage`, of effects with no feedback."""
        for _, node in self.walk():
            if node.effect.is_footage or not (only_footage or node.effect.feedback):
                node.modulation.began = time // TICK * TICK
                node._frames.clear()

    def resume(self, paused_at: int, time: int, signals: Signals) -> None:
        """Goes on from where it was paused, as a scene that has just come on."""
        self.inherited.entered, self.inherited.signals = time, signals
        for _, node in self.walk():
            node.inherited.entered, node.inherited.signals = time, signals
            for modulation in node.modulations().values():
                modulation.shift((time // TICK - paused_at // TICK) * TICK)
                modulation.entered, modulation.signals = time, signals
        self.evaluate(time)

    def follow_sound(self) -> None:
        """Call this when sound has come or gone, since effects react only while there is some."""
        for _, node in self.walk():
            node.modulation.follow(node.scene, node._time)
            node._frames.clear()

    def point(self, pointer: Pointer, time: int) -> None:
        self._held.follow(pointer)
        for layer in self.layers.values():
            layer.point(layer.on_layer(pointer), time)
        for node in self.filters.values():
            node.point(pointer, time)

    def _follow_pointer(self, time: int) -> None:
        """Tells each layer again where the held pointers are, since it may have moved under them."""
        for held in self._held:
            for layer in self.layers.values():
                pointer, held_on_layer = layer.on_layer(held), list(layer._held)
                was_down = any(other.id == pointer.id for other in held_on_layer)
                if pointer not in held_on_layer and (pointer.down or was_down):
                    layer.point(pointer, time)

    def press(self, key: Key, time: int) -> None:
        for _, node in self.walk():
            node.effect.press(key, node.modulation.age(time))
            node._frames.clear()

    def evaluate(self, time: int) -> None:
        """Works out every value that keyframes, formulas or the sound move."""
        self._time = time
        for part in self.parts.values():
            part.evaluate(time)
        if self.parts:
            self._follow_pointer(time)
            self._frames.clear()

    def tick(self, time: int) -> None:
        """Steps the feedback of its images and layers. Call `evaluate` first."""
        for name, part in self.parts.items():
            if name not in self.filters:
                part.tick(time)

    def release(self) -> None:
        for part in self.parts.values():
            part.release()
        self.gpu.release()


class Node(Group):
    """A running scene. It writes its effect's environment from the scene's values as they move."""

    def __init__(self, scene: Scene, inherited: Inherited, time: int = 0, param: Image | None = None) -> None:
        """`param` is the image parameter that it stands in, if it does."""
        super().__init__(inherited if scene.seed is None else replace(inherited, seed=scene.seed), time)
        self.scene, self.param = scene, param
        self._moment: object = None  # the time, size and quality that `_frames` were drawn for
        self._palette: Stops = ()  # the show's at that moment, if it is for this node
        self._inputs: Mapping[str, Frame] = {}  # of a filter or a transition, while it runs
        self._images: dict[str, tuple[Frame, DisplayFrame]] = {}  # frames, and what `_as_image` made of them
        self._fixed_image: DisplayFrame | None = None  # its image, if that never changes
        for address, orphan in scene.orphans.items():
            warn_once(f"{scene.definition.effect}: going on without the value of {address} ({orphan.reason})")
        self.modulation = self._modulation_of(scene, time)
        self.placement = self._modulation_of(scene.placement, time) if scene.placement else None
        with ExitStack() as undo:
            undo.callback(self.gpu.release)
            commit_parts = self.prepare_parts(scene, time, frozenset(), undo)
            resources = inherited.loader.take(inherited.loader.request(scene, self.inherited.seed, param))
            undo.callback(resources.close)
            self._env = self._environment(resources, self.modulation)
            if not is_name(scene.definition.effect):  # a built-in effect is known to run
                resources.effect_class.try_out(self._env)
            self.instance = Instance(self._env)
            undo.callback(self.effect.release)
            self._keeps_colours = self.effect.keeps_colours or not inherited.takes_palette
            commit_parts()
            for trigger in scene.fired:
                self.effect.fire(trigger, -1)
            self.instance.start()
            undo.pop_all()

    @property
    def effect(self) -> Effect:
        return self.instance.effect

    @property
    def resources(self) -> Resources:
        return self._env.resources

    def _modulation_of(self, value_set: ValueSet, time: int) -> Modulation:
        signals, seed, entered = self.inherited.signals, self.inherited.seed, self.inherited.entered
        return Modulation(value_set, signals, seed, time, time // TICK * TICK, entered)

    def _environment(self, resources: Resources, modulation: Modulation) -> SceneEnvironment:
        inherited = self.inherited
        return SceneEnvironment(
            self.gpu,
            inherited.conditions,
            resources,
            modulation.values,
            image=partial(Node._image_in, weakref.proxy(self)),  # a cycle would keep its memory after release
            accumulator=partial(modulation.accumulator, loop=inherited.conditions.loop, for_effect=True),
            transparent=inherited.transparent,
            elapsed=modulation.signals.elapsed,
            audio=modulation.signals.features,
            signals=modulation.signals_at,
            loader=inherited.loader,
            modulation=modulation,
            reveals=inherited.reveals,
        )

    def _update_environment(self, time: int) -> int:
        """Call this before each call to the effect. Returns the effect's own time."""
        env, modulation = self._env, self.modulation
        env.values, env.audio = modulation.values, modulation.signals.features
        env.time, env.elapsed = modulation.age(time), modulation.signals.elapsed
        self._time = time
        return env.time

    # Drawing

    def draw(self, time: int) -> Frame:
        """The scene's picture, with its layers and filters."""
        self._begin_frame(time)
        if "whole" not in self._frames:
            frame = self._unfiltered(time)
            del self.stages[1:]
            for name in self.filters:
                frame = self._through_filter(name, frame, time)
            self._frames["whole"] = self.with_layers(frame, time, on_top=True) if self.layers else frame
        return self._frames["whole"]

    def draw_smaller(self, time: int, share: float) -> Frame:
        """As `draw`, but effects may use only this share of each side. Text and images stay sharp."""
        nodes = [node for _, node in self.walk()]
        is_read_in_ticks = any(node.effect.feedback and node._reads_effects for node in nodes)
        size = None if share == 1 or is_read_in_ticks else scaled(self.inherited.conditions.size, share)
        try:
            for node in nodes:
                node._env.smaller_size = size
            return self.draw(time)
        finally:
            for node in nodes:
                node._env.smaller_size = None

    @property
    def _reads_effects(self) -> bool:
        images = (part for part in self.parts.values() if not part.placement)
        return bool(self.instance.definition.engine_inputs) or not all(
            part.effect.keeps_colours for part in images
        )

    def draw_with(self, inputs: Mapping[str, Frame], time: int) -> Frame:
        """The picture of a filter or a transition, from the frames that it works on."""
        self._frames.clear()
        with self._given(inputs):
            return self.draw(time)

    def _begin_frame(self, time: int) -> None:
        conditions, signals = self.inherited.conditions, self.inherited.signals
        self._palette = () if self._keeps_colours else signals.palette
        moment = (
            time,
            signals.elapsed,
            signals.track,
            signals.caption_origin,
            self._palette,
            self._env.smaller_size or conditions.size,
            conditions.output_size,
            conditions.quality,
        )
        if moment != self._moment:
            self._moment = moment
            self._frames.clear()

    def _unfiltered(self, time: int) -> Frame:
        """The effect, with the layers that go before the filters."""
        if "unfiltered" not in self._frames:
            self.modulation.preview(time)
            frame = self.instance.draw(self._update_environment(time))
            frame = graded(self.gpu, frame, self._palette) if self._palette else frame
            self.stages = [frame]
            self._frames["unfiltered"] = self.with_layers(frame, time, on_top=False) if self.layers else frame
        return self._frames["unfiltered"]

    def _through_filter(self, name: str, frame: Frame, time: int) -> Frame:
        node = self.filters[name]
        placement = node.shown_at(time)
        if not placement and node.stages:
            return frame
        # Even a hidden filter is drawn once, so that turning it on compiles nothing.
        filtered = node.draw_with({FILTER_INPUT: frame}, time)
        self.stages.append(filtered)
        if not placement:
            return frame
        if placement["opacity"] == 1:
            return filtered
        buffer = f"filtered {list(self.filters).index(name)}"
        return cross_faded(self.gpu, frame, filtered, placement["opacity"], buffer)

    @contextmanager
    def _given(self, inputs: Mapping[str, Frame]) -> Iterator[None]:
        """The frames are let go afterwards, since their owners may free them."""
        self._inputs = inputs
        try:
            yield
        finally:
            self._inputs = {}

    def draw_srgb(self, time: int) -> DisplayFrame | None:
        """The picture as sRGB with straight alpha, if the effect has it that way and nothing lies on it."""
        self._begin_frame(time)
        if self.layers or self.filters or self._palette:
            return None
        if "sRGB" not in self._frames:
            self.modulation.preview(time)
            if not (frame := self.effect.draw_srgb(self._update_environment(time))):
                return None
            self._frames["sRGB"] = frame
        return cast(DisplayFrame, self._frames["sRGB"])

    def image(self, time: int) -> DisplayFrame:
        """The picture, in the colour space of the parameter that this node stands in."""
        assert self.param
        as_srgb = self.draw_srgb(time) if self.param.colour_space is ColourSpace.SRGB else None
        image = self._as_image("as an image", as_srgb or self.draw(time), self.param, as_srgb)
        if self.effect.is_fixed and not (self.layers or self.filters):
            self._fixed_image = image
        return image

    def _image_in(self, name: str) -> DisplayFrame:
        """What the effect gets from `env.image`: a part's picture, or one that the engine gives."""
        if param := self.instance.definition.engine_inputs.get(name):
            return self._as_image(name, self._inputs.get(name) or empty_frame(self.gpu), param)
        part = self.parts[name]
        return part._fixed_image or part.image(self._time)

    def _as_image(
        self, name: str, frame: Frame, param: Image, converted_already: DisplayFrame | None = None
    ) -> DisplayFrame:
        """Converts a frame for an image parameter, unless it is the very frame that was converted last."""
        if name not in self._images or self._images[name][0] is not frame:
            image = converted_already or converted(self.gpu, name, frame, param.colour_space)
            set_sampling(image.texture, param)
            self._images[name] = frame, image
        return self._images[name][1]

    def _forget_images(self) -> None:
        self._images.clear()
        self._fixed_image = None

    def rest(self) -> None:
        """Frees the buffers that it does not need while it is off screen."""
        for _, node in self.walk():
            node._frames.clear()
            node._forget_images()
            node.gpu.discard_scratch()
            if isinstance(node.effect, SceneEffect):
                node.effect.rest()

    # As a layer or a filter

    def shown_at(self, time: int) -> Values | None:
        """The node's placement at that time, or None if it does not show then."""
        assert self.placement
        self.placement.preview(time)
        values = self.placement.values
        is_there = values.get("reveal", 1) and values.get("leave", 0) < 1
        return values if values["on"] and values["opacity"] and is_there else None

    def on_layer(self, pointer: Pointer) -> Pointer:
        assert self.placement
        return on_layer(pointer, self.placement.values, self.inherited.conditions.aspect)

    @property
    def _is_on(self) -> bool:
        return not self.placement or bool(self.placement.values["on"])

    # Time

    @property
    def needs_ticks(self) -> bool:
        is_placed_by_time = bool(self.placement and self.placement.needs_ticks)
        is_moved = self.modulation.needs_ticks or is_placed_by_time
        return self.instance.effect.feedback or is_moved or super().needs_ticks

    def evaluate(self, time: int) -> None:
        if self.scene.motions or self.modulation.needs_ticks:
            self.modulation.evaluate(time)
            self.effect.change(self._update_environment(time))
            self._frames.clear()
        if self.placement and self.scene.placement and self.scene.placement.motions:
            self.placement.evaluate(time)
        super().evaluate(time)

    def tick(self, time: int) -> None:
        """Steps the feedback in the order that pixels flow: images and layers, the effect, the filters."""
        if not self._is_on:
            return
        super().tick(time)
        if self.instance.effect.feedback and self.instance.tick(self._update_environment(time)):
            self._frames.clear()
        if self.filters:
            self._tick_filters(time)

    def _tick_filters(self, time: int) -> None:
        """A filter with feedback reads its input on every tick, so the picture is drawn as far as that."""
        readers = [name for name, node in self.filters.items() if node.effect.feedback and node._is_on]
        frame: Frame = empty_frame(self.gpu)
        if readers:
            self._begin_frame(time)
            frame = self._unfiltered(time)
        for name, node in self.filters.items():
            with node._given({FILTER_INPUT: frame}):
                node.tick(time)
            if name in readers:
                readers.remove(name)
            if readers:
                frame = self._through_filter(name, frame, time)

    # Changes

    def point(self, pointer: Pointer, time: int) -> None:
        """An effect with a canvas gets fractions of that, and so do its images. Its layers do not."""
        leads = self._held.is_led_by(pointer)
        super().point(pointer, time)
        age = self._update_environment(time)
        pointer = self.instance.on_canvas(pointer)
        for part in self.parts.values():
            if not part.placement:
                part.point(pointer, time)
        if leads:
            self._env.pointer = pointer
        if leads or self.effect.takes_many_pointers:
            self.effect.point(pointer, age)
        self._frames.clear()

    def prepare(
        self, scene: Scene, time: int, saved: frozenset[Path], undo: ExitStack, param: Image | None = None
    ) -> Commit:
        """Makes what a changed scene or the `saved` files need. Until the commit, nothing has changed."""
        if scene is self.scene and not saved:
            return lambda: None
        commit_parts = self.prepare_parts(scene, time, saved, undo)
        loader, resources = self.inherited.loader, self.resources
        request = loader.request(scene, self.inherited.seed, param)
        if request.key != self._env.request.key or resources.files & saved:
            resources = loader.take(request)
            undo.callback(resources.close)
            if saved or not is_name(scene.definition.effect):
                resources.effect_class.try_out(self._environment(resources, self._modulation_of(scene, time)))

        def commit() -> None:
            fired = scene.fired if scene is not self.scene else ()
            self.scene, self.param = scene, param
            self.modulation.follow(scene, time)
            if self.placement and scene.placement:
                self.placement.follow(scene.placement, time)
            commit_parts()
            age = self._update_environment(time)
            self._fixed_image = None
            if resources is not self.resources:
                self._forget_images()
                self.instance.use(resources)
            self.effect.change(age)
            for trigger in fired:
                self.effect.fire(trigger, age)

        return commit

    def apply(self, scene: Scene, time: int) -> None:
        """Prepares and commits at once, for a node that stands in no parameter."""
        with ExitStack() as undo:
            commit = self.prepare(scene, time, frozenset(), undo)
            undo.pop_all()
        commit()

    def walk(self, prefix: str = "") -> Iterator[tuple[str, "Node"]]:
        yield prefix, self
        yield from super().walk(prefix)

    def modulations(self) -> dict[str, Modulation]:
        """The modulations of its values and of its placement, by the start of their addresses."""
        return {"": self.modulation} | ({f"{PLACEMENT}.": self.placement} if self.placement else {})

    def release(self) -> None:
        self.instance.release()
        super().release()
