"""What is open in the window, and all that can be done to it. There is no GUI here."""
