"""Makes whole pictures of interlaced frames, with FFmpeg's bwdif."""

import av

from demofx.studio.sources.video_frames import frame_source


class Deinterlacer:
    """A picture depends on its frame and the two beside it, however the video got there."""

    def __init__(self) -> None:
        self._pushed: tuple[av.VideoFrame, av.VideoFrame] | None = None  # the last two
        self._count = 0

    def _push(self, frame: av.VideoFrame) -> None:
        frame.pts, self._count = self._count, self._count + 1
        self._input.push(frame)

    def _build(self, frame: av.VideoFrame) -> None:
        self._graph = graph = av.filter.Graph()
        self._input = frame_source(graph, frame)
        graph.link_nodes(
            self._input, graph.add("bwdif", mode="send_frame"), graph.add("buffersink")
        ).configure()
        self._push(frame)  # it is one frame behind from here on

    def _through(self, frame: av.VideoFrame) -> av.VideoFrame:
        """The picture of the frame before."""
        self._push(frame)
        return self._graph.vpull()

    def picture(self, before: av.VideoFrame, frame: av.VideoFrame, after: av.VideoFrame) -> av.VideoFrame:
        """Deinterlaces a frame.

        At an end its one neighbour stands on both sides: beside itself, it would seem still.
        """
        neighbours = [
            neighbour
            for neighbour in (before, after)
            if neighbour is not frame and _is_like(neighbour, frame)
        ] or [frame]
        before, after = neighbours[0], neighbours[-1]
        if not self._pushed or not _is_like(self._pushed[1], frame):
            self._build(frame)
        if not self._pushed or self._pushed[0] is not before or self._pushed[1] is not frame:
            self._through(before)
            self._through(frame)
        self._pushed = frame, after
        return self._through(after)


def _is_like(frame: av.VideoFrame, other: av.VideoFrame) -> bool:
    return (frame.width, frame.height, frame.format.name) == (other.width, other.height, other.format.name)
