"""Helpers for an SVG's tree of elements."""

import re
from collections.abc import Iterator
from copy import deepcopy
from xml.etree.ElementTree import Element

NAMESPACE = "http://www.w3.org/2000/svg"


def tag(name: str) -> str:
    return f"{{{NAMESPACE}}}{name}"


def name_of(element: Element) -> str:
    """An element's name, without its namespace, if that is SVG's."""
    return element.tag.removeprefix(tag(""))


def with_ancestors(element: Element, above: tuple[Element, ...] = ()) -> Iterator[tuple[Element, ...]]:
    """For each element in the document's order, the chain from the root down to it."""
    yield (chain := (*above, element))
    for child in element:
        yield from with_ancestors(child, chain)


def by_id(root: Element) -> dict[str, Element]:
    """The elements as `href` names them, with a #. Where two share an id, the first has it."""
    return {f"#{element.get('id')}": element for element in reversed(list(root.iter())) if element.get("id")}


def id_in(value: str) -> str:
    """The #name of a value such as url("#name"). It is empty for any other value."""
    found = re.fullmatch(r"""url\(\s*["']?(#[^"')]*?)["']?\s*\)""", value.strip())
    return found[1] if found else ""


def inline_uses(root: Element) -> None:
    """Replaces each <use> by a group that holds a copy of what it names (SVG 1.1, section 5.6)."""
    targets = {name: deepcopy(element) for name, element in by_id(root).items()}

    def expand(element: Element, open_names: tuple[str, ...]) -> None:
        for child in element:
            # A clip path may hold a <use>, but not the group that would replace it.
            if name_of(child) not in ("use", "clipPath"):
                expand(child, open_names)
            elif (name := child.get("href", "")) in targets and name not in open_names:
                copy = deepcopy(targets[name])
                x, y = (child.attrib.pop(key, "0").removesuffix("px") for key in "xy")
                size = {key: value for key, value in child.items() if key in ("width", "height")}
                if name_of(copy) in ("symbol", "svg"):
                    copy.tag = tag("svg")
                    copy.attrib |= size
                child.tag, child[:] = tag("g"), [copy]
                child.set("transform", f"{child.get('transform', '')} translate({x} {y})")
                expand(child, (*open_names, name))

    expand(root, ())
