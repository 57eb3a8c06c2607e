"""The built-in effects and their looks."""

from demofx.core.look import Look
from demofx.effects.marble import classic as classic_marble
from demofx.effects.marble import hd as marble
from demofx.effects.smoke import classic as classic_smoke
from demofx.effects.smoke import hd as smoke
from demofx.effects.trails import classic as classic_trails
from demofx.effects.trails import hd as trails
from demofx.effects.tunnel import classic as classic_tunnel
from demofx.effects.tunnel import hd as tunnel

_MODULES = marble, classic_marble, tunnel, classic_tunnel, smoke, classic_smoke, trails, classic_trails

BUILT_IN: dict[str, dict[str, Look]] = {
    module.LOOK.effect: {one.LOOK.name: one.LOOK for one in _MODULES if one.LOOK.effect == module.LOOK.effect}
    for module in _MODULES
}
