// The maps that push the texture: built-in clouds, or the user's own images.

uniform sampler2D maps; // the x map and the y map, smoother in xy and rougher in zw: mean 0, deviation 1
uniform float rougher_share;
uniform sampler2D xmap; // the user's own, where XMAP or YMAP is 1
uniform sampler2D ymap;
uniform vec4 to_signed; // a scale and an offset for each
uniform float aspect;
uniform float strength;    // picture heights
uniform vec2 texture_size; // picture heights

const float MAP_HEIGHTS = 3.0;         // picture heights that a cloud map spans at scale 1
const float USER_MAP_DEVIATIONS = 2.0; // what white counts for in a user's map, so that it pushes by the whole strength

vec2 cloudsAt(vec2 place) {
    vec4 both = texture(maps, place);
    return mix(both.xy, both.zw, rougher_share);
}

// A user's map covers the picture while it is at rest, and is mirrored beyond that.
float userMapAt(sampler2D map, vec2 scale_and_offset, vec2 on_map, vec2 scroll) {
    vec2 place = on_map * MAP_HEIGHTS / vec2(aspect, 1.0) + 0.5;
    vec2 mirrored = 1.0 - abs(2.0 * fract(0.5 * place + scroll) - 1.0);
    vec4 texel = textureGrad(map, mirrored, dFdx(place), dFdy(place));
    float grey = dot(texel.rgb, vec3(1.0 / 3.0));
    return USER_MAP_DEVIATIONS * (grey * scale_and_offset.x + scale_and_offset.y) * texel.a;
}
