"""`demofx check`: whether this machine draws and sounds as it should."""
