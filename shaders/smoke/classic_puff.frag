#version 330 core

flat in float amount;
out vec4 added;

void main() {
    added = vec4(amount);
}
