/*{
    "ISFVSN": "2",
    "DESCRIPTION": "A spark that leaves a fading trail",
    "INPUTS": [
        {"NAME": "persistence", "TYPE": "float", "DEFAULT": 0.985, "MIN": 0.8, "MAX": 1.0},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [1.0, 0.45, 0.15, 1.0]}
    ],
    "PASSES": [
        {"TARGET": "trail", "PERSISTENT": true, "FLOAT": true}
    ]
}*/

// Each of the INPUTS is a variable here and a control on the panel (Tab).
// `trail` is a feedback buffer: it holds what this shader drew a sixtieth of a second ago.
// Save the file, and the open window follows.

void main() {
    // Picture heights from the centre, with y up.
    vec2 place = (gl_FragCoord.xy - 0.5 * RENDERSIZE) / RENDERSIZE.y;
    vec2 spark = vec2(0.55 * sin(1.3 * TIME), 0.3 * sin(2.1 * TIME));
    float glow = exp(-900.0 * dot(place - spark, place - spark));

    // Reading from a little nearer the centre makes the trail spread outwards.
    vec2 from = mix(isf_FragNormCoord, vec2(0.5), 0.003);
    vec3 before = from == clamp(from, 0.0, 1.0) ? IMG_NORM_PIXEL(trail, from).rgb : vec3(0.0);

    gl_FragColor = vec4(before * persistence + 0.5 * glow * tint.rgb, 1.0);
}
