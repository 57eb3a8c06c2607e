/*{
    "DESCRIPTION": "Darkens the picture towards its corners",
    "INPUTS": [
        {"NAME": "inputImage", "TYPE": "image"},
        {"NAME": "amount", "TYPE": "float", "LABEL": "How dark the corners are", "DEFAULT": 0.7, "MIN": 0, "MAX": 1},
        {"NAME": "radius", "TYPE": "float", "LABEL": "Where it begins, from the centre to a corner", "DEFAULT": 0.3, "MIN": 0, "MAX": 0.95}
    ]
}*/

void main() {
    float outwards = length(isf_FragNormCoord - 0.5) * sqrt(2.0);
    gl_FragColor = IMG_THIS_PIXEL(inputImage);
    gl_FragColor.rgb *= 1.0 - amount * smoothstep(radius, 1.0, outwards);
}
