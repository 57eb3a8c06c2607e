"""What several effects use."""
