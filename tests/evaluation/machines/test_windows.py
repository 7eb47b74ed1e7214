"""What is sent to Windows. No test here runs it there."""

import base64
from pathlib import PureWindowsPath

from evaluation.machines.desktop import RemoteDesktop
from evaluation.machines.protocol import Connection
from evaluation.machines.shells import Cmd
from tests.model_server import Http, ModelServer

RUN = PureWindowsPath(r"C:\O'Neil & Co\run")


def test_a_verifiers_words_stay_words():
    line = Cmd().join(["software/check.exe", "a & b", "100%", 'say "no"|x'])
    assert line == r'"software\check.exe" ^"a ^& b^" 100%% ^"say \^"no\^"^|x^"'


def test_our_own_lines_leave_cmd_nothing_to_expand_and_fit_its_limit():
    shell = Cmd()
    settings = {"NAME": "it’s %PATH%", **{f"URL_{number}": "x" * 80 for number in range(5)}}
    launch = shell.launch(RUN / "commands/1", RUN / "workspace", RUN, settings)
    for line in (launch, shell.kill(RUN), shell.kill_all(RUN), shell.list_plain(RUN, RUN), shell.write_protect(RUN)):
        assert len(line) < 8191
        assert "O''Neil & Co" in base64.b64decode(line.split()[-1], validate=True).decode("utf-16-le")
    assert "'it’’s %PATH%'" in base64.b64decode(launch.split()[-1]).decode("utf-16-le")


def test_keys_have_the_names_that_the_server_uses_on_windows():
    with ModelServer(Http(200, 'data: {"success": true}')) as server:
        RemoteDesktop(connection := Connection(server.url("anthropic")), "windows").press(["ctrl", "page_down"])
        connection.close()
    assert server.requests[0].body == {"command": "hotkey", "params": {"keys": ["ctrl", "pagedown"]}}
