"""SVG, PDF and slides, drawn as pictures of their pages.

The module of each has `count_pages(path)` and `draw_pages(path, first)`. A page is drawn at the same size whatever size
it states, so the unit that a program saves it in changes nothing.
"""

PAGE_PIXELS = 1600  # of the longer side
