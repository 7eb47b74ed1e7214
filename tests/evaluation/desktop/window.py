"""A window that fills the screen and writes down what is done to it."""

from tests.evaluation.processes import eventually

WINDOW = """
import os, tkinter
root = tkinter.Tk()
root.geometry(f"{root.winfo_screenwidth()}x{root.winfo_screenheight()}+0+0")
root.configure(background="#2040c0")
log = open("events", "a", buffering=1, encoding="utf-8")
for name in ("ButtonPress", "ButtonRelease", "Double-ButtonPress", "Triple-ButtonPress"):
    root.bind(f"<{name}>", lambda event, name=name: print(name, event.num, event.x, event.y, file=log))
root.bind("<KeyPress>", lambda event: print("KeyPress", event.keysym, ascii(event.char), file=log))
root.bind("<KeyRelease>", lambda event: print("KeyRelease", event.keysym, file=log))
root.wait_visibility()
if "LASTEXAM_RUN" in os.environ:  # the VM's server types into the focused window, and our VM has no window manager
    root.focus_force()
root.update()
print("ready", file=log)
root.mainloop()
"""
COLOUR = (0x20, 0x40, 0xC0)
OPEN_WINDOW = (
    ": > events; python3 input/window.py & until grep -q ready events; do kill -0 $! || exit; sleep 0.05; done"
)


def events(workplace, until):
    """What the window has seen since the last call, once that includes a line which begins with `until`."""

    def seen():
        return workplace.read("events").decode().splitlines()

    assert eventually(lambda: any(line.startswith(until) for line in seen()), 30), seen()
    lines = seen()
    workplace.write("events", b"")
    return [line for line in lines if line != "ready"]
