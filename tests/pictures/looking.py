"""Reading a picture back, as a viewer would."""

import io
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

needs_dot = pytest.mark.skipif(shutil.which("dot") is None, reason="Graphviz is not installed")


def elements(svg):
    return list(ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text"))


def texts(picture, colour=""):
    """The strings in the SVG, in order. With ``colour``, only those that have it."""
    return [item.text for item in elements(picture.svg()) if colour in item.get("style")]


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(picture.png())).convert("RGB")).astype(int)
