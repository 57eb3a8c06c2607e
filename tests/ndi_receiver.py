"""Runs a sender's command for test_main_window.py, and prints what NDI's own receiver gets from it."""

import json
import socket
import subprocess
import sys

from cyndilib import Finder, Receiver, RecvColorFormat, VideoFrameSync

from helpers import eventually

assert [name for _, name in socket.if_nameindex()] == ["lo"]
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
with subprocess.Popen(sys.argv[1:]) as sender, Finder() as finder:
    try:
        (name,) = eventually(lambda: [finder.wait_for_sources(1), finder.get_source_names()][1])
        receiver, frame = Receiver(color_format=RecvColorFormat.RGBX_RGBA), VideoFrameSync()
        receiver.frame_sync.set_video_frame(frame)
        receiver.set_source(finder.get_source(name))
        eventually(lambda: [receiver.frame_sync.capture_video(), frame.xres][1])
        print(json.dumps([name, [frame.xres, frame.yres], frame.get_array()[:4].tolist()]))
    finally:
        sender.terminate()
