"""The desktop of a remote machine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, PositiveInt

from evaluation.desktop.interface import Button, DesktopProblem, Direction, Point
from evaluation.machines.protocol import Connection, Refused
from evaluation.workplace import System

WINDOWS_KEYS = {"page_up": "pageup", "page_down": "pagedown", "caps_lock": "capslock"}
# The server's scroll_direction turns the wheel 300 times as far sideways as it does up and down.
WHEEL = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}


class Size(BaseModel):
    width: PositiveInt
    height: PositiveInt


class Position(BaseModel):
    x: int
    y: int


class RemoteDesktop:
    def __init__(self, connection: Connection, system: System) -> None:
        self._connection = connection
        self._spellings = WINDOWS_KEYS if system == "windows" else {}

    def size(self) -> Point:
        with _as_desktop_problem():
            size = self._connection.ask("get_screen_size", "size", Size)
        return Point(size.width, size.height)

    def screenshot(self) -> bytes:
        with _as_desktop_problem():
            return self._connection.ask_bytes("screenshot", "image_data")

    def pointer(self) -> Point:
        with _as_desktop_problem():
            position = self._connection.ask("get_cursor_position", "position", Position)
        return Point(position.x, position.y)

    def move(self, to: Point) -> None:
        self._do("move_cursor", x=to.x, y=to.y)

    def button_down(self, button: Button) -> None:
        self._do("mouse_down", button=button)

    def button_up(self, button: Button) -> None:
        self._do("mouse_up", button=button)

    def click(self, button: Button, times: int) -> None:
        if button == "left" and times > 1:  # in one command, or a slow network would make them two single clicks
            self._do("double_click")
            times -= 2
        for _ in range(times):
            if button == "middle":
                self.button_down(button)
                self.button_up(button)
            else:
                self._do(f"{button}_click")

    def scroll(self, direction: Direction, notches: int) -> None:
        x, y = WHEEL[direction]
        self._do("scroll", x=x * notches, y=y * notches)

    def type(self, text: str) -> None:
        self._do("type_text", text=text)

    def press(self, keys: Sequence[str]) -> None:
        self._do("hotkey", keys=list(map(self._spelled, keys)))

    def key_down(self, key: str) -> None:
        self._do("key_down", key=self._spelled(key))

    def key_up(self, key: str) -> None:
        self._do("key_up", key=self._spelled(key))

    def _spelled(self, key: str) -> str:
        return self._spellings.get(key, key)

    def _do(self, command: str, **parameters: Any) -> None:
        with _as_desktop_problem():
            self._connection.do_once(command, **parameters)


@contextmanager
def _as_desktop_problem() -> Iterator[None]:
    try:
        yield
    except Refused as error:
        raise DesktopProblem(f"The desktop did not respond: {error}") from error
