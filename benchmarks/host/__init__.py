"""A package, so that mypy can tell its `__main__` from gpu_model's."""
