#version 330 core
// The wind map at the start: no push sideways, and a gentle one upwards.

out vec2 wind;

void main() {
    wind = vec2(128.0, 192.0);
}
