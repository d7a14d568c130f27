"""`play` and `watch` in a real window on a virtual screen, with real key events."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import ImageGrab

from custom_envs.canvas import WHITE
from custom_envs.tetris.scene import PIECE_COLOURS
from toolkit.config.resolve import resolve
from toolkit.demos import replay_log


def until(condition, seconds=45):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Desktop:
    def __init__(self, display):
        self.display, self.program = display, None
        self.env = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}

    def start(self, *arguments):
        command = [sys.executable, "-m", "toolkit", *arguments]
        self.program = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True)
        self.window = until(
            lambda: self.xdotool("search", "--onlyvisible", "--class", ".")
        ).split()[0]
        self.title_has("rlcade |")
        self.xdotool("windowmove", self.window, "0", "0", "windowfocus", "--sync", self.window)

    def xdotool(self, *arguments):
        return subprocess.run(
            ["xdotool", *arguments], env=self.env, capture_output=True, text=True
        ).stdout

    def title_has(self, text):
        return until(lambda: text in self.xdotool("getwindowname", self.window))

    def screenshot(self):
        return np.array(ImageGrab.grab(xdisplay=self.display))

    def quit(self):
        self.xdotool("key", "Escape")
        output, _ = self.program.communicate(timeout=30)
        assert self.program.returncode == 0
        return output


@pytest.fixture
def desktop():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "900x700x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        desktop = Desktop(f":{server.stdout.readline().strip()}")
        yield desktop
        if desktop.program:
            desktop.program.kill()
        server.terminate()


def test_tetris_is_played_with_the_keys(desktop):
    def blocks_in_the_left_column():
        column = desktop.screenshot()[400:600, 33]
        return any((column == colour).all(axis=1).any() for colour in PIECE_COLOURS.values())

    desktop.start("play", "tetris", "--seed", "0")
    assert not blocks_in_the_left_column()
    desktop.xdotool("key", "a", "Left", "a", "Left", "space")
    until(blocks_in_the_left_column)
    desktop.xdotool("key", *["space"] * 30)
    desktop.title_has("Enter plays again")
    desktop.xdotool("key", "Return")
    until(lambda: not blocks_in_the_left_column())
    assert desktop.quit() == "Lines: 0, 0\n"


def test_a_held_key_moves_the_bat(desktop):
    desktop.start("play", "breakout")
    desktop.xdotool("keydown", "Right")
    until(lambda: (desktop.screenshot()[452, 555:585] == WHITE).all())
    assert desktop.quit().startswith("Points: ")


def test_watch_pauses_and_changes_speed(desktop):
    desktop.start("watch", "tetris:dt10", "--overlay")
    desktop.xdotool("key", "plus", "Up")
    desktop.title_has("speed 4×")
    desktop.xdotool("key", "minus")
    desktop.title_has("speed 2×")
    desktop.xdotool("key", "p")
    desktop.title_has("paused")
    frozen = desktop.screenshot()
    time.sleep(0.5)
    assert (desktop.screenshot() == frozen).all()
    desktop.xdotool("key", "p")
    until(lambda: (desktop.screenshot() != frozen).any())
    desktop.quit()


def test_a_gridworld_waits_for_each_key(desktop):
    desktop.start("play", "gridworld")
    desktop.xdotool("key", "Right", "d", "Down", "x", "Right", "Right", "s", "Left", "a")
    desktop.title_has("Enter plays again")
    assert desktop.quit() == "Return: 0\n"  # through one trap, to the goal


def test_a_persons_games_are_logged_and_can_be_replayed(desktop, tmp_path):
    desktop.start("play", "tetris", "--save", str(log := tmp_path / "me.jsonl"))
    desktop.xdotool("key", "Left", "Up", *["space"] * 20)
    desktop.title_has("Enter plays again")
    desktop.quit()
    steps = replay_log(resolve("tetris-keys", {"demos": str(log)})).choices
    assert [step.action for step in steps if step.action][:3] == [1, 3, 5]
    assert steps[-1].terminated
