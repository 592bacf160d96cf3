"""A scene: what is in it, pictures of it, and questions about it."""

import os
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _render
from ._arrays import Array
from ._library import NOTICES, CData, Error, PathLike, c_path, call, ffi, lib, result_of
from ._options import load_options
from ._session import Session
from ._values import settings_with
from .camera import Camera
from .lights import Light, Sky, light_from
from .materials import Material
from .objects import Object, geometry_of
from .picture import Batch, Picture
from .queries import Queries


class Scene(Queries):
    """Starts empty. Its device starts at the first render or query, and follows every edit.

    `settings` are defaults for `render`, such as `up=(0, 0, 1)`. Any thread may use a scene; they
    take turns."""

    __slots__ = ("__weakref__", "_background", "_handles", "_settings")

    def __init__(
        self, device: str | int = "auto", *, layout: str = "auto", **settings: object
    ) -> None:
        self._open(
            lambda: result_of("photic_scene *", lib.photic_scene_create)[0],
            device,
            layout,
            settings,
        )

    def _open(
        self, make: Callable[[], CData], device: str | int, layout: str, settings: dict[str, object]
    ) -> None:
        settings_with(**settings)  # a mistake shows before a large file is read
        self._session = Session(make, device, layout)
        own = ffi.new("photic_settings *", lib.photic_scene_settings(self._session.scene))
        self._settings = settings_with(own, **settings)
        self._handles: weakref.WeakValueDictionary[int, Object] = weakref.WeakValueDictionary()
        self._background: Sky | ArrayLike | None = None

    def _handle(self, number: int) -> Object:
        return self._handles.setdefault(number, Object(self, number))

    def _describe(self) -> CData:
        return self._session.read("photic_scene_info", lib.photic_scene_describe)

    def _add_shape(
        self,
        kind: int,
        count: int,
        arrays: dict[str, Array],
        material: Material | None,
        pose: ArrayLike | None,
    ) -> Object:
        session, matrix = self._session, _arrays.pose(pose)
        geometry, _kept = geometry_of(arrays, kind=kind, count=count)
        with session.lock:
            index = session.material(material)
            shape = session.add(lib.photic_scene_add_shape, geometry)
            try:
                added = self._handle(
                    session.add(lib.photic_scene_add_instance, shape, index, matrix)
                )
            finally:
                call(lib.photic_scene_release_shape, session.scene, shape)
        added._material = material
        return added

    def add_mesh(
        self,
        vertices: ArrayLike | Any,  # noqa: ANN401
        faces: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        material: Material | None = None,
        pose: ArrayLike | None = None,
    ) -> Object:
        """Triangles, from two arrays or from one thing that has `vertices` and `faces`."""
        if faces is None:
            if not hasattr(vertices, "vertices") or not hasattr(vertices, "faces"):
                raise Error("faces: give them, or a mesh that has vertices and faces")
            vertices, faces = vertices.vertices, vertices.faces
        positions, indices = _arrays.rows(vertices, "vertices", 3), _arrays.rows(faces, "faces", 3)
        if indices.dtype.kind == "f" and len(indices):
            raise Error(f"faces: expected whole numbers, not {indices.dtype}")
        arrays = {
            "positions": positions,
            "indices": indices if len(indices) else indices.astype(int),
        }
        for name, value, width in ("normals", normals, 3), ("uvs", uvs, 2):
            if value is not None:
                arrays[name] = _arrays.spread(
                    _arrays.rows(value, name, width), name, (len(positions), width)
                )
        if colors is not None:
            arrays["colors"] = _arrays.colors(colors, len(positions))
        return self._add_shape(lib.PHOTIC_TRIANGLES, len(indices), arrays, material, pose)

    def add_spheres(
        self,
        centers: ArrayLike,
        radii: ArrayLike,
        *,
        colors: ArrayLike | None = None,
        material: Material | None = None,
        pose: ArrayLike | None = None,
    ) -> Object:
        """One radius or colour may stand for all."""
        positions = _arrays.rows(centers, "centers", 3)
        arrays = {"positions": positions, "radii": _arrays.radii(radii, len(positions))}
        if colors is not None:
            arrays["colors"] = _arrays.colors(colors, len(positions))
        return self._add_shape(lib.PHOTIC_SPHERES, len(positions), arrays, material, pose)

    def add_capsules(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        radii: ArrayLike,
        *,
        colors: ArrayLike | None = None,
        material: Material | None = None,
        pose: ArrayLike | None = None,
    ) -> Object:
        """Cylinders with round ends. One radius or colour may stand for all."""
        first = _arrays.rows(starts, "starts", 3)
        second = _arrays.spread(_arrays.rows(ends, "ends", 3), "ends", first.shape)
        arrays = {
            "positions": np.stack([first, second], 1).reshape(-1, 3),
            "radii": _arrays.radii(radii, len(first)),
        }
        if colors is not None:
            arrays["colors"] = np.repeat(_arrays.colors(colors, len(first)), 2, 0)
        return self._add_shape(lib.PHOTIC_CAPSULES, len(first), arrays, material, pose)

    def add_model(
        self,
        path: PathLike,
        pose: ArrayLike | None = None,
        *,
        normalize: bool = False,
        material: Material | None = None,
        **options: object,
    ) -> Object:
        """All that a file shows, as one object. `normalize` centres it in a cube of side 1."""
        struct, _kept = load_options(options)
        if options:
            raise Error(f"add_model has no keyword {next(iter(options))!r}")
        arguments = c_path(path), struct, _arrays.pose(pose), bool(normalize)
        with self._session.lock:
            self._session.material(material)  # if it fails, nothing has been added
            added = self._handle(self._session.add(lib.photic_scene_add_model, *arguments))
            if material is not None:
                added.material = material
        return added

    def remove(self, object: Object) -> None:
        with self._session.lock:
            self._session.edit(lib.photic_scene_remove_object, self._own(object, "object").id)
            del self._handles[object.id]
            object._id = None

    def _own(self, object: Object, name: str) -> Object:
        if not isinstance(object, Object) or object._session is not self._session:
            raise Error(f"{name}: expected an object of this scene, not {object!r:.60}")
        return object

    @property
    def objects(self) -> list[Object]:
        """In the order of their ids."""
        scene, info, found = self._session.scene, ffi.new("photic_object_info *"), []
        with self._session.lock:
            number = 0
            while lib.photic_scene_name(scene, lib.PHOTIC_NAME_OBJECT, number):
                if lib.photic_scene_object(scene, number, info, ffi.NULL) == lib.PHOTIC_OK:
                    found.append(self._handle(number))
                number += 1
        return found

    @property
    def bounds(self) -> Array:
        """The lowest and the highest corner."""
        info = self._describe()
        return np.array([list(corner) for corner in info.bounds])

    @property
    def lights(self) -> tuple[Light, ...] | None:
        """Assign a list. None stands for the default lights, which follow the camera."""
        with self._session.lock:
            info, read = self._describe(), self._session.read
            lights = [read("photic_light", lib.photic_scene_light, i) for i in range(info.lights)]
        return tuple(map(light_from, lights)) if lights or info.lists_lights else None

    @lights.setter
    def lights(self, lights: Iterable[Light] | None) -> None:
        listed = list(lights) if isinstance(lights, Iterable) else [lights] * (lights is not None)
        structs = [light._struct[0] for light in listed if isinstance(light, Light)]
        if len(structs) < len(listed):
            raise Error("lights: expected a list of photic.Point, Spot or Directional, or None")
        array = ffi.NULL if lights is None else ffi.new("photic_light[]", structs or 1)
        self._session.edit(lib.photic_scene_set_lights, array, len(structs))

    @property
    def background(self) -> Sky | ArrayLike | None:
        """Assign a colour, a Sky, or a sky's file or pixels. None until then."""
        return self._background

    @background.setter
    def background(self, background: Sky | ArrayLike | PathLike) -> None:
        if isinstance(background, str | os.PathLike) or (
            not isinstance(background, Sky) and _arrays.numbers(background, "background").ndim > 1
        ):
            background = Sky(background)
        if not isinstance(background, Sky):
            self._session.edit(
                lib.photic_scene_set_background, _arrays.color(background, "background")
            )
        elif isinstance(image := background._image, str):
            turn = background.strength, background.rotation
            self._session.edit(lib.photic_scene_set_environment, c_path(image), *turn)
        else:
            turn = background.strength, background.rotation
            self._session.edit(
                lib.photic_scene_set_sky, *image.shape[1::-1], _arrays.address(image), *turn
            )
        self._background = background

    def _set_ambient(self, color: ArrayLike) -> None:
        self._session.edit(lib.photic_scene_set_ambient, _arrays.color(color, "ambient"))

    ambient = property(
        fset=_set_ambient, doc="Assign a colour, which multiplies materials' `ambient`."
    )

    @property
    def duration(self) -> float | None:
        """In seconds, of the longest animation of the models that were given a `time`."""
        info = self._describe()
        return float(info.duration) if info.is_animated else None

    def set_time(self, seconds: float) -> None:
        """Poses those animations, within their objects."""
        self._session.edit(lib.photic_scene_set_time, _arrays.number(seconds, "seconds"))

    def camera(self, view: int = 0, **settings: object) -> Camera:
        """One of the scene's own cameras, or the automatic one for `settings` such as `size`."""
        resolved = settings_with(self._settings, **settings)
        if not isinstance(view, int | np.integer) or not 0 <= view < 2**32:
            raise Error(f"view: expected a camera's number, not {view!r:.60}")
        with self._session.lock:
            struct = self._session.read("photic_camera", lib.photic_scene_camera, resolved, view)
            framed, notices = not self._describe().has_camera, ffi.new("photic_notices *", NOTICES)
            call(lib.photic_scene_review, self._session.scene, resolved, struct, 1, framed, notices)
        return Camera._from(struct, (resolved.width, resolved.height))

    def frame(self, camera: Camera, *, turntable: bool = False, **settings: object) -> Camera:
        """The camera moved so that the scene fills its picture; with `turntable`, all round."""
        [camera] = _render.camera_list([camera])
        resolved = settings_with(self._settings, **({"size": camera.size} | settings))
        struct = ffi.new("photic_camera *", camera._struct[0])
        with self._session.lock:
            call(lib.photic_scene_frame, self._session.scene, resolved, bool(turntable), struct)
        return Camera._from(struct, (resolved.width, resolved.height))

    @overload
    def render(self, camera: Camera | None = None, **keywords: Any) -> Picture: ...  # noqa: ANN401
    @overload
    def render(self, camera: Iterable[Camera], **keywords: Any) -> Batch: ...  # noqa: ANN401
    def render(
        self,
        camera: Camera | Iterable[Camera] | None = None,
        *,
        passes: str | Iterable[str] | None = None,
        poses: Mapping[Object, ArrayLike] | None = None,
        times: ArrayLike | None = None,
        floats: bool | None = None,
        time_limit: float | None = None,
        checkpoint: PathLike | None = None,
        progress: bool = True,
        **settings: Any,
    ) -> Picture | Batch:
        """A Picture for one camera, and a Batch for a list.

        `settings` are the keys of a scene file's `render`, such as `integrator`, `samples` and
        `size`. `poses` gives objects a pose for each view, and leaves the scene as it is.
        `times` gives each view a time in the animation, and leaves the scene at the last."""
        cameras = _render.camera_list(self.camera(**settings) if camera is None else camera)
        if settings.get("size") is None:
            settings["size"] = _render.common_size(cameras)
        resolved = settings_with(self._settings, **settings)
        if not isinstance(poses, Mapping | None):
            raise Error(f"poses: expected a dict from objects to their poses, not {poses!r:.60}")
        by_id = {self._own(key, "poses").id: value for key, value in (poses or {}).items()}
        job = _render.Job(
            self._session, cameras, by_id, times, resolved, time_limit, checkpoint, bool(progress)
        )
        names = _render.pass_list(passes)
        return job.batch(names, floats) if isinstance(camera, Iterable) else job.picture(names)

    def __reduce__(self) -> NoReturn:
        raise Error("a scene cannot be copied or pickled: build it in the process that uses it")

    def __repr__(self) -> str:
        info = self._describe()
        kinds = "objects", "triangles", "spheres", "capsules", "lights"
        numbers = {kind: getattr(info, kind) for kind in kinds if getattr(info, kind)}
        counts = [f"{n:,} {kind[:-1] if n == 1 else kind}" for kind, n in numbers.items()]
        return f"<photic.Scene on {self._session.device!r}: {', '.join(counts) or 'empty'}>"


def load(
    path: PathLike, device: str | int = "auto", *, layout: str = "auto", **keywords: object
) -> Scene:
    """A model or a scene file. Keywords are options of loading, such as `allow`, or settings."""
    options, _kept = load_options(keywords)

    def make() -> CData:
        return result_of("photic_scene *", lib.photic_scene_load, c_path(path), options)[0]

    scene = Scene.__new__(Scene)
    scene._open(make, device, layout, keywords)
    return scene
