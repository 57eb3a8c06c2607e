"""Works out an SVG's style sheets as a browser does, and writes the result on each element.

resvg reads only simple selectors and older values. It draws any other value as black or as nothing, where a
browser would go back to the declaration before it.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from demofx.core.errors import quoted
from demofx.studio.sources.svg_reader import css_values
from demofx.studio.sources.svg_reader.tree import by_id, id_in, inline_uses, name_of, tag

_PAINTS = {"fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "background-color"}
# CSS can set these, but resvg reads them only as attributes.
_ATTRIBUTES = {"transform", "d", "x", "y", "cx", "cy", "r", "rx", "ry", "width", "height"}
# resvg passes over these in silence. Each has the values at which that changes nothing.
_NOT_DRAWN = {
    "animation": ("none",),
    "animation-name": ("none",),
    "backdrop-filter": ("none",),
    "text-shadow": ("none",),
    "text-transform": ("none",),
    "transform-box": ("view-box",),
    "vector-effect": ("none",),
    **dict.fromkeys(("rotate", "scale", "translate"), ("none",)),
}
_REFERENCES = {"clip-path": "clipPath", "mask": "mask", "filter": "filter"}  # the element that each names
_A_LIGHT_SCREEN = re.compile(r"(only|and|all|screen|\(prefers-color-scheme:(light|no-preference)\))*")
_ANOTHER_MEDIUM = re.compile(r"print|prefers-|forced-colors")


class _Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool = False


@cache
def _declarations(text: str) -> tuple[_Declaration, ...]:
    parsed = tinycss2.parse_blocks_contents(text, skip_comments=True)
    return tuple(
        _Declaration(
            item.name if item.name.startswith("--") else item.lower_name,
            tinycss2.serialize(item.value).strip(),
            item.important,
        )
        for item in parsed
        if item.type == "declaration"
    )


def style_of(element: Element) -> dict[str, str]:
    """An element's attributes, overruled by its own style. Nothing is inherited."""
    return element.attrib | {name: value for name, value, _ in _declarations(element.get("style", ""))}


def _holds(keyword: str, condition: str, notices: list[str]) -> bool:
    """Whether the rules within an @-rule apply to a picture on a light screen."""
    if keyword != "media":
        return keyword == "layer" or (keyword == "supports" and not condition.startswith("not"))
    if any(_A_LIGHT_SCREEN.fullmatch(query) for query in "".join(condition.split()).split(",")):
        return True
    if not _ANOTHER_MEDIUM.search(condition):
        notices.append(f"its styles for @media {condition} are left out")
    return False


def _rules_in(sheet: Any, notices: list[str]) -> Iterator[Any]:
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True):
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule":
            keyword, condition = rule.lower_at_keyword, tinycss2.serialize(rule.prelude).strip().lower()
            if keyword == "font-face":
                face = {
                    name: value for name, value, _ in _declarations(tinycss2.serialize(rule.content or []))
                }
                family = face.get("font-family", "").strip("'\"")
                notices.append(f"its embedded font {quoted(family)} is not read; turn the text into paths")
            elif keyword == "import":
                notices.append(f"the style sheet {quoted(condition)} is not read")
            elif rule.content and _holds(keyword, condition, notices):
                yield from _rules_in(rule.content, notices)


def _matcher_for(root: Element, notices: list[str]) -> Any:
    """Empties the <style> elements, so that resvg does not read them again."""
    matcher = cssselect2.Matcher()
    for sheet in root.iter(tag("style")):
        for rule in _rules_in("".join(sheet.itertext()), notices):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:
                notices.append(
                    f"its styles for {quoted(tinycss2.serialize(rule.prelude).strip())} are left out"
                )
                continue
            if any(token.type == "{} block" for token in rule.content):
                notices.append("its nested style rules are left out")
            for selector in selectors:
                if not selector.pseudo_element:
                    matcher.add_selector(selector, _declarations(tinycss2.serialize(rule.content)))
        sheet.clear()
    return matcher


def _gather(root: Element, matcher: Any) -> None:
    """Puts all the declarations that reach each element into its `style`, the weakest first."""
    styles = {}
    for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
        element = wrapper.etree_element
        found = [
            _Declaration(name, value.strip())
            for name, value in element.items()
            if name in _PAINTS or name == "vector-effect" or (name != "style" and value.startswith("var("))
        ]
        found += [declaration for *_, declarations in matcher.match(wrapper) for declaration in declarations]
        found += _declarations(element.get("style", ""))
        styles[element] = sorted(found, key=lambda declaration: declaration.is_important)
    for element, found in styles.items():  # only now, since a selector may test an attribute
        element.set("style", ";".join(f"{name}:{value}" for name, value, _ in found))


def _plain(name: str, value: str, earlier: str | None) -> str:
    if name in _PAINTS:
        return css_values.plain_paint(value, earlier)
    if name in _NOT_DRAWN and value.lower() not in _NOT_DRAWN[name]:
        raise css_values.Unreadable("demofx cannot draw it")
    if name == "transform":
        return css_values.plain_transform(value)
    if name == "d":
        return value.removeprefix("path(").removesuffix(")").strip("'\" ")
    return css_values.with_plain_colours(value) if name == "filter" else value


def _resolve(element: Element, inherited: Mapping[str, str], notices: list[str]) -> None:
    """Leaves one plain value for each property, in this element and all within it."""
    declarations, style = _declarations(element.attrib.pop("style", "")), dict[str, str]()
    variables = {**inherited, **{name: value for name, value, _ in declarations if name.startswith("--")}}
    for name, value, _ in declarations:
        if name.startswith("--"):
            continue
        if name in _PAINTS or element.get(name, "").startswith("var("):
            element.attrib.pop(name, None)  # `_gather` has put it among the declarations
        try:
            style[name] = _plain(name, css_values.with_variables(value, variables), style.get(name))
        except css_values.Unreadable as reason:
            notices.append(f"{quoted(f'{name}: {value}')} is left out, since {reason}")
    for name in _ATTRIBUTES & style.keys():
        value = style.pop(name)
        if name_of(element) != "svg" or name not in element.attrib:  # a page's layout is not the drawing's
            element.set(name, value)
    if style:
        element.set("style", ";".join(f"{name}:{value}" for name, value in style.items()))
    for child in element:
        _resolve(child, variables, notices)


def _mend_references(root: Element) -> None:
    """A browser takes the first element of an id, and does without a clip, mask or filter that is missing."""
    targets = by_id(root)
    for element in root.iter():
        if targets.get(f"#{element.get('id')}", element) is not element:
            del element.attrib["id"]
        style = style_of(element)
        for name, kind in _REFERENCES.items():
            if (wanted := id_in(style.get(name, ""))) and name_of(targets.get(wanted, root)) != kind:
                element.set("style", f"{element.get('style', '')};{name}:none".lstrip(";"))


def apply_styles(root: Element, notices: list[str]) -> None:
    """Adds a notice for whatever is left out."""
    _gather(root, _matcher_for(root, notices))
    if any("--" in use.get("style", "") for use in root.iter(tag("use"))):
        inline_uses(root)  # a variable that is set on a <use> reaches what that draws
    _resolve(root, {}, notices)
    _mend_references(root)
