#version 330 core
// How far the air has come since each of two maps of lumps was laid on it, in picture heights.
#include "lib/blur.glsl"
#include "stage.glsl"

uniform sampler2D drift;
uniform sampler2D airflow;
uniform vec2 kept; // of each map: none if it is laid afresh

in vec2 uv;
out vec4 advected;

const float WIND_BLUR = 0.028; // picture heights; the lumps follow only the broad flow, and so keep their shape

void main() {
    // Both are blurred, so that a lump travels and turns but is not drawn out into a thread.
    vec2 reach = inUv(vec2(WIND_BLUR)), moved = diagonals(airflow, uv, reach).xy * STEP;
    advected = (diagonals(drift, uv - inUv(moved), reach) + moved.xyxy) * kept.xxyy;
}
