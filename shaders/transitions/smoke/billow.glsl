const float STEEPNESS = 42.0; // a unit of height multiplies a puff's weight by exp of this; half floats hold exp(11)
