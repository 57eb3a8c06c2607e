"""Users' shaders, in the formats that people have, as effects like any other.

`formats` chooses a reader: `isf`, `transition`, or one in `shadertoy`. The reader has `glsl` turn the text
into tokens, and `translation` wrap them in what the format's own host would provide. It gives a `UserShader`,
which is passes, their channels and parameters, and needs no GL context. `effects.passes` draws that.
"""
