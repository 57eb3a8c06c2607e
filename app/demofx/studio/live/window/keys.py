"""From GLFW's keys to the names of hotkeys, and to the codes that shaders read."""

import string
from collections.abc import Callable

import glfw

_SHORTCUT = glfw.MOD_CONTROL | glfw.MOD_ALT | glfw.MOD_SUPER
_KEY_NAMES = {
    **{ord(name): name for name in string.ascii_uppercase + string.digits},
    glfw.KEY_TAB: "Tab",
    glfw.KEY_SPACE: "Space",
    glfw.KEY_PERIOD: "Full stop",
    glfw.KEY_ESCAPE: "Esc",
    glfw.KEY_LEFT: "Left",
    glfw.KEY_RIGHT: "Right",
    glfw.KEY_UP: "Up",
    glfw.KEY_DOWN: "Down",
}
_BROWSER_CODES = {
    **{ord(name): ord(name) for name in string.ascii_uppercase + string.digits + " "},
    **{glfw.KEY_LEFT: 37, glfw.KEY_UP: 38, glfw.KEY_RIGHT: 39, glfw.KEY_DOWN: 40},
    **{glfw.KEY_BACKSPACE: 8, glfw.KEY_ENTER: 13, glfw.KEY_LEFT_SHIFT: 16, glfw.KEY_LEFT_CONTROL: 17},
    **{glfw.KEY_PAGE_UP: 33, glfw.KEY_PAGE_DOWN: 34, glfw.KEY_END: 35, glfw.KEY_HOME: 36},
    **{glfw.KEY_EQUAL: 187, glfw.KEY_COMMA: 188, glfw.KEY_MINUS: 189, glfw.KEY_PERIOD: 190},
}


def _as_labelled(key: int, scancode: int) -> int:
    """GLFW names a key by its place on a US keyboard. On a German one, that Y is labelled Z."""
    label = (glfw.get_key_name(key, scancode) or "").upper()
    return ord(label) if len(label) == 1 and label in string.ascii_uppercase + "." else key


def key_callback(
    press: Callable[[str, bool], None], key_code: Callable[[int, bool], None]
) -> Callable[[object, int, int, int, int], None]:
    """`press` gets a key's name and whether Shift is held, and `key_code` a browser's code for it."""

    def on_key(_: object, place: int, scancode: int, action: int, modifiers: int) -> None:
        key = _as_labelled(place, scancode)
        with_shift, name = bool(modifiers & glfw.MOD_SHIFT), _KEY_NAMES.get(key)
        if action == glfw.PRESS and name in ("Z", "Y") and modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER):
            press("Y" if with_shift else name, True)  # the usual shortcuts for undo and redo are never risky
        elif action == glfw.PRESS and name and not modifiers & _SHORTCUT:
            press(name, with_shift)
        if action != glfw.REPEAT and key in _BROWSER_CODES:
            key_code(_BROWSER_CODES[key], action == glfw.PRESS)

    return on_key
