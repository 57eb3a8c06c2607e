/*{
    "DESCRIPTION": "Repeats one wedge of the picture, mirrored, round the centre",
    "INPUTS": [
        {"NAME": "inputImage", "TYPE": "image"},
        {"NAME": "sides", "TYPE": "long", "LABEL": "Pairs of wedges", "DEFAULT": 6, "MIN": 2, "MAX": 24},
        {"NAME": "angle", "TYPE": "float", "LABEL": "Where the wedge is taken from, in degrees", "DEFAULT": 0, "MIN": -3600, "MAX": 3600},
        {"NAME": "zoom", "TYPE": "float", "LABEL": "Size of the pattern", "DEFAULT": 1, "MIN": 0.25, "MAX": 4}
    ]
}*/
#include "mirrored.glsl"

void main() {
    vec2 place = centred();
    float wedge = TAU / float(sides), from_top = atan(place.x, place.y + 1e-9);
    float bearing = abs(mod(from_top + 0.5 * wedge, wedge) - 0.5 * wedge) + radians(angle);
    gl_FragColor = inputAt(length(place) / zoom * vec2(cos(bearing), sin(bearing)));
}
