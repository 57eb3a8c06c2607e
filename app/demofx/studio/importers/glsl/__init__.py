"""From the GLSL that people write to 3.30 core, by way of tokens. It knows no shader format."""
