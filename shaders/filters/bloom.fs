/*{
    "DESCRIPTION": "A glow round the bright parts of the picture",
    "INPUTS": [
        {"NAME": "inputImage", "TYPE": "image"},
        {"NAME": "amount", "TYPE": "float", "LABEL": "Strength of the glow", "DEFAULT": 1, "MIN": 0, "MAX": 4},
        {"NAME": "threshold", "TYPE": "float", "LABEL": "What is darker does not glow", "DEFAULT": 0.4, "MIN": 0, "MAX": 0.95},
        {"NAME": "radius", "TYPE": "float", "LABEL": "Its reach, in picture heights", "DEFAULT": 0.06, "MIN": 0.01, "MAX": 0.15}
    ],
    "PASSES": [
        {"TARGET": "bright", "FLOAT": true, "WIDTH": "min(180 * $WIDTH / $HEIGHT, 2048)", "HEIGHT": 180},
        {"TARGET": "across", "FLOAT": true, "WIDTH": "min(180 * $WIDTH / $HEIGHT, 2048)", "HEIGHT": 180},
        {"TARGET": "glow", "FLOAT": true, "WIDTH": "min(180 * $WIDTH / $HEIGHT, 2048)", "HEIGHT": 180},
        {}
    ]
}*/
#include "lib/math.glsl"
#include "lib/srgb.glsl"

const int TAPS = 20; // each side

vec3 lightAt(vec2 uv) {
    vec4 colour = IMG_NORM_PIXEL(inputImage, uv);
    return decodeSrgb(colour.rgb * colour.a);
}

// A narrow and a wide Gaussian together, for a core and a halo.
vec4 blurred(sampler2D image, vec2 direction) {
    vec4 sum = vec4(0.0);
    for (int i = -TAPS; i <= TAPS; i++) {
        float x = float(i) / float(TAPS), weight = exp(-40.0 * x * x) + 0.5 * exp(-5.0 * x * x);
        vec2 offset = 2.0 * radius * x * direction * RENDERSIZE.y / RENDERSIZE;
        sum += weight * vec4(IMG_NORM_PIXEL(image, isf_FragNormCoord + offset).rgb, 1.0);
    }
    return sum / sum.a;
}

void main() {
    if (PASSINDEX == 0) {
        vec3 light = vec3(0.0);
        for (int i = 0; i < 16; i++) light += lightAt(isf_FragNormCoord + (vec2(i & 3, i >> 2) - 1.5) / (4.0 * RENDERSIZE)) / 16.0;
        vec3 shown = encodeSrgb(light);
        gl_FragColor = vec4(light * smoothstep(threshold, threshold + 0.3, max3(shown)), 1.0);
    } else if (PASSINDEX == 1) {
        gl_FragColor = blurred(bright, vec2(1.0, 0.0));
    } else if (PASSINDEX == 2) {
        gl_FragColor = blurred(across, vec2(0.0, 1.0));
    } else {
        vec3 light = lightAt(isf_FragNormCoord), halo = 1.0 - exp(-amount * IMG_THIS_PIXEL(glow).rgb);
        vec3 shown = encodeSrgb(light + (1.0 - light) * halo);
        float alpha = max(IMG_THIS_PIXEL(inputImage).a, max3(shown));
        gl_FragColor = vec4(shown / max(alpha, 1e-5), alpha);
    }
}
