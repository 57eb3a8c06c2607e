"""Two scrolling cloud maps and a sine wobble bend a picture."""
