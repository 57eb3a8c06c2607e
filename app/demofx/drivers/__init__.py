"""The Python of each built-in effect: its tables, its camera and the order of its passes."""
