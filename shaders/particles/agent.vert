#version 330 core
// Places one point for each agent. gl_VertexID counts the points from 0.

uniform sampler2D agents;

flat out vec2 place;

void main() {
    int columns = textureSize(agents, 0).x;
    vec4 agent = texelFetch(agents, ivec2(gl_VertexID % columns, gl_VertexID / columns), 0);
    gl_Position = vec4(2.0 * agent.xy - 1.0, 0.0, 1.0); // the target runs from -1 to 1
    place = agent.xy;
}
