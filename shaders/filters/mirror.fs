/*{
    "DESCRIPTION": "Mirrors one half of the picture onto the other",
    "INPUTS": [
        {"NAME": "inputImage", "TYPE": "image"},
        {"NAME": "keep", "TYPE": "long", "LABEL": "The half or the quarter that is kept",
         "VALUES": [0, 1, 2, 3, 4], "LABELS": ["left", "right", "top", "bottom", "quarter"]}
    ]
}*/

void main() {
    vec2 uv = isf_FragNormCoord, low = min(uv, 1.0 - uv), high = max(uv, 1.0 - uv);
    if (keep == 0 || keep == 4) uv.x = low.x;
    if (keep == 1) uv.x = high.x;
    if (keep == 2) uv.y = high.y;
    if (keep == 3 || keep == 4) uv.y = low.y;
    gl_FragColor = IMG_NORM_PIXEL(inputImage, uv);
}
