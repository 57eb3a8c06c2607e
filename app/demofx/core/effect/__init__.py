"""What an effect is and how it runs: parameters, drivers, uniforms, bloom and the output pass."""
