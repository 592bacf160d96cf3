"""A fast ray tracer for any OpenCL device.

>>> photic.load("model.glb").render().save("model.png")
"""

from ._devices import Device, devices
from ._library import Error, Notice, lib, text
from .camera import Camera
from .lights import Directional, Light, Point, Sky, Spot
from .materials import PBR, Material, Phong, Texture, Unlit
from .objects import Object
from .picture import Batch, Picture
from .queries import Hits, Nearest
from .scene import Scene, load

__version__ = text(lib.photic_version())
__all__ = [
    "PBR",
    "Batch",
    "Camera",
    "Device",
    "Directional",
    "Error",
    "Hits",
    "Light",
    "Material",
    "Nearest",
    "Notice",
    "Object",
    "Phong",
    "Picture",
    "Point",
    "Scene",
    "Sky",
    "Spot",
    "Texture",
    "Unlit",
    "devices",
    "load",
]

del lib, text
