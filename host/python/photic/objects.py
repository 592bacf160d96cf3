"""The objects of a scene, which can be moved, hidden and deformed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._arrays import Array
from ._library import CData, Error, call, ffi, lib, text
from .materials import Material

if TYPE_CHECKING:
    from .scene import Scene

IDENTITY = np.eye(4)
IDENTITY_ROWS = IDENTITY.ravel().tolist()


def geometry_of(arrays: dict[str, Array], **fields: int) -> tuple[CData, list[Array]]:
    """A photic_geometry, and the arrays that must live as long as it is used."""
    geometry = ffi.new("photic_geometry *", fields | {"vertex_count": len(arrays["positions"])})
    return geometry, [
        _arrays.describe(rows, getattr(geometry, key)) for key, rows in arrays.items()
    ]


def _transformed(matrix: Array, points: Array) -> Array:
    moved: Array = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


class Object:
    """What a Scene's `add_` methods give. The arrays that it gives are copies: assign to change."""

    __slots__ = ("__weakref__", "_id", "_material", "_scene", "_session")

    def __init__(self, scene: "Scene", number: int) -> None:
        self._scene, self._session = scene, scene._session
        self._id: int | None = number
        self._material: Material | None = None

    @property
    def id(self) -> int:
        """Its value in the `object` pass and in hits. A later object may get a removed one's."""
        if self._id is None:
            raise Error("this object has been removed from its scene")
        return self._id

    def _read(self, kind: str, function: CData) -> CData:
        with self._session.lock:
            return self._session.read(kind, function, self.id)

    def _edit(self, function: CData, *arguments: object) -> None:
        with self._session.lock:
            self._session.edit(function, self.id, *arguments)

    @property
    def name(self) -> str:
        with self._session.lock:
            return text(lib.photic_scene_name(self._session.scene, lib.PHOTIC_NAME_OBJECT, self.id))

    @property
    def pose(self) -> Array:
        """4 x 4, by rows."""
        info = self._read("photic_object_info", lib.photic_scene_object)
        return _arrays.read_only(np.reshape(list(info.pose), (4, 4)))

    @pose.setter
    def pose(self, pose: ArrayLike | None) -> None:
        self._edit(lib.photic_scene_set_pose, _arrays.pose(IDENTITY if pose is None else pose))

    @property
    def visible(self) -> bool:
        return bool(self._read("photic_object_info", lib.photic_scene_object).visible)

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._edit(lib.photic_scene_set_visible, bool(_arrays.number(visible, "visible")))

    @property
    def material(self) -> Material | None:
        """The one that was given for all of it, or None while it has its file's or the default."""
        return self._material

    @material.setter
    def material(self, material: Material | None) -> None:
        self._edit(lib.photic_scene_set_object_material, self._session.material(material))
        self._material = material

    @property
    def bounds(self) -> Array:
        """The lowest and the highest corner, in the world."""
        corners = ffi.new("double[2][3]")
        with self._session.lock:
            call(lib.photic_scene_object_bounds, self._session.scene, self.id, corners)
        return np.array([list(corner) for corner in corners])

    def _pieces(self) -> Iterator[tuple[CData, CData]]:
        """Each photic_piece, with its geometry. The lock is held."""
        count = self._read("photic_object_info", lib.photic_scene_object).piece_count
        pieces = ffi.new("photic_piece[]", count)
        call(lib.photic_scene_pieces, self._session.scene, self.id, pieces, count)
        for piece in pieces:
            geometry = self._session.read("photic_geometry", lib.photic_scene_shape, piece.shape)
            yield ffi.new("photic_piece *", piece), geometry

    @property
    def vertices(self) -> Array:
        """N x 3, before its pose: a mesh's vertices, spheres' centres, or each capsule's two ends.

        New ones also move the objects that share its mesh, such as its copies."""
        parts = [np.empty((0, 3))]
        with self._session.lock:
            for piece, shape in self._pieces():
                points = _arrays.copy_of(shape.positions, shape.vertex_count, 3)
                parts.append(_transformed(np.reshape(list(piece.to_object), (4, 4)), points))
        return _arrays.read_only(np.concatenate(parts))

    @vertices.setter
    def vertices(self, vertices: ArrayLike) -> None:
        given = _arrays.rows(vertices, "vertices", 3)
        with self._session.lock:
            pieces = [(piece, shape.vertex_count) for piece, shape in self._pieces()]
            if len(given) != (total := sum(count for _, count in pieces)):
                raise _arrays.wrong_shape("vertices", f"({total}, 3)", given)
            if len({piece.shape for piece, _ in pieces}) < len(pieces):
                raise Error("vertices: this object places one mesh several times")
            if len(pieces) > 1 and not np.isfinite(given).all():  # before any piece has changed
                raise Error("vertices: a number is not finite")
            edits = []
            for piece, count in pieces:
                own, given = given[:count], given[count:]
                if list(piece.to_object) != IDENTITY_ROWS:
                    own = _transformed(
                        np.linalg.pinv(np.reshape(list(piece.to_object), (4, 4))), own
                    )
                edits.append((piece.shape, own))
            if len(edits) > 1:  # one that is out of range is then refused first
                edits.sort(key=lambda edit: -float(np.abs(edit[1]).max()))
            for number, own in edits:
                geometry, _kept = geometry_of({"positions": own})
                self._session.edit(lib.photic_scene_set_vertices, number, geometry)

    @property
    def faces(self) -> Array:
        """N x 3 positions in `vertices`."""
        parts, first = [np.empty((0, 3), np.int64)], 0
        with self._session.lock:
            for _, shape in self._pieces():
                if shape.kind == lib.PHOTIC_TRIANGLES:
                    parts.append(
                        _arrays.copy_of(shape.indices, shape.count, 3).astype(np.int64) + first
                    )
                first += shape.vertex_count
        return _arrays.read_only(np.concatenate(parts))

    def copy(self, pose: ArrayLike | None = None) -> "Object":
        """Another object of the same meshes and materials, which takes almost no memory."""
        with self._session.lock:
            number = self._session.add(lib.photic_scene_copy_object, self.id, _arrays.pose(pose))
            copy = self._scene._handle(number)
        copy._material = self._material
        return copy

    def __reduce__(self) -> NoReturn:
        raise Error("an object cannot leave its scene's process; to copy it there, call its copy()")

    def __repr__(self) -> str:
        with self._session.lock:
            if self._id is None:
                return "<photic.Object, removed>"
            vertices = sum(shape.vertex_count for _, shape in self._pieces())
            name, hidden = f" {self.name!r}" * bool(self.name), ", hidden" * (not self.visible)
            return f"<photic.Object {self._id}{name}: {vertices:,} vertices{hidden}>"
