/*{
    "DESCRIPTION": "Turns and zooms the picture about its centre",
    "INPUTS": [
        {"NAME": "inputImage", "TYPE": "image"},
        {"NAME": "angle", "TYPE": "float", "LABEL": "Anticlockwise, in degrees", "DEFAULT": 90, "MIN": -360, "MAX": 360},
        {"NAME": "zoom", "TYPE": "float", "LABEL": "Size of the picture", "DEFAULT": 1, "MIN": 0.25, "MAX": 4}
    ]
}*/
#include "mirrored.glsl"

void main() {
    float c = cos(radians(angle)), s = sin(radians(angle));
    gl_FragColor = inputAt(mat2(c, -s, s, c) * centred() / zoom);
}
