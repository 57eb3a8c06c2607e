"""Users' shaders, in the formats that people have, as effects like any other."""
