// Reads the texture that lib/paint.frag made. When MIRRORED is defined, every other copy is flipped.

uniform sampler2D material;

vec3 surfaceLight(vec2 place, float level) {
#ifdef MIRRORED
    place = abs(place - 2.0 * floor(0.5 * place + 0.5));
#endif
    // Levels blend over an eighth of the way between them, so that most pixels read only one.
    float whole = floor(level);
    vec3 root = textureLod(material, place, whole + clamp(8.0 * (level - whole) - 3.5, 0.0, 1.0)).rgb;
    return root * root;
}
