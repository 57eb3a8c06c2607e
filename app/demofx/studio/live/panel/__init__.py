"""The panel. It is built from the parameter declarations, and knows no particular effect."""
