"""Rays and distances. The arrays of a result are views of the records that C wrote."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._arrays import Array, address, describe
from ._library import CData, Error, call, ffi, lib
from ._session import Session
from ._worker import Task

# photic_hit and photic_nearest.
HIT = np.dtype([("t", "f4"), ("object", "i4"), ("primitive", "i4"), ("normal", "f4", 3)])
NEAREST = np.dtype([("point", "f8", 3), ("distance", "f8"), ("object", "i4"), ("primitive", "i4")])
# So many take long enough for Ctrl-C to matter.
MANY = 1 << 20
RANGES = "t_min and t_max"


def _field(name: str, meaning: str) -> CData:
    return property(lambda self: self._records[name], doc=meaning)


class Hits:
    """The nearest hit of each ray, in arrays of the rays' shape."""

    __slots__ = ("_records", "barycentric")
    t: Array = _field("t", "The point is origin + t * direction. Infinite for a miss.")
    object: Array = _field("object", "The object's id, or -1.")
    primitive: Array = _field("primitive", "Its face, sphere or capsule, or -1.")
    normal: Array = _field("normal", "Geometric, of unit length, and on the outer side.")

    def __init__(self, records: Array, barycentric: Array) -> None:
        self._records = records
        self.barycentric = barycentric  # the weights of a triangle's second and third corner

    def __repr__(self) -> str:
        return f"<photic.Hits: {np.count_nonzero(self.object >= 0):,} of {self.t.size:,} rays hit>"


class Nearest:
    """The closest point of the scene to each point, in arrays of the points' shape."""

    __slots__ = ("_records",)
    point: Array = _field("point", "NaN where nothing is in reach.")
    distance: Array = _field("distance", "Infinite where nothing is in reach.")
    object: Array = _field("object", "The object's id, or -1.")
    primitive: Array = _field("primitive", "Its face, sphere or capsule, or -1.")

    def __init__(self, records: Array) -> None:
        self._records = records

    def __repr__(self) -> str:
        return f"<photic.Nearest to {self.distance.size:,} points>"


def _vectors(value: ArrayLike, name: str) -> Array:
    array = _arrays.numbers(value, name)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.shape[-1:] != (3,):
        raise _arrays.wrong_shape(name, "(..., 3)", array)
    return array


def _common_shape(arrays: dict[str, Array]) -> tuple[int, ...]:
    shapes = {array.shape[:-1] for array in arrays.values()} - {()}
    if len(shapes) <= 1:
        return shapes.pop() if shapes else ()
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        given = ", ".join(f"{name} {array.shape[:-1]}" for name, array in arrays.items())
        raise Error(f"these do not broadcast together: {given}".replace("ranges", RANGES)) from None


def _ranges(t_min: ArrayLike | None, t_max: ArrayLike | None) -> Array:
    low = _arrays.numbers(0 if t_min is None else t_min, "t_min")
    high = _arrays.numbers(math.inf if t_max is None else t_max, "t_max")
    try:
        return np.stack(np.broadcast_arrays(low, high), -1)
    except ValueError:
        raise Error(f"{RANGES} do not broadcast together: {low.shape}, {high.shape}") from None


class Queries:
    """The part of a Scene that answers questions. Arrays have any shape (..., 3)."""

    __slots__ = ("_session",)
    _session: Session

    def _ask(
        self, count: int, kept: object, function: Callable[..., int], *arguments: object
    ) -> None:
        """`kept` is what the arguments point to, which an interrupted call goes on using."""
        session = self._session

        def work(_: Task | None = None, kept: object = kept) -> None:
            with session.lock:
                call(function, session.renderer(count), *arguments)

        if count < MANY and session.is_started:
            work()
        else:
            Task(work).complete()

    def _rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        t_min: ArrayLike | None,
        t_max: ArrayLike | None,
    ) -> tuple[CData, tuple[int, ...], list[Array]]:
        """A photic_ray_query, the rays' shape, and the arrays that it points to."""
        arrays = {
            "origins": _vectors(origins, "origins"),
            "directions": _vectors(directions, "directions"),
        }
        if t_min is not None or t_max is not None:
            arrays["ranges"] = _ranges(t_min, t_max)
        shape, kept = _common_shape(arrays), []
        query = ffi.new("photic_ray_query *")
        query.count = math.prod(shape)
        for name, array in arrays.items():
            width = array.shape[-1]
            if array.size != width and array.shape[:-1] != shape:
                array = np.broadcast_to(array, (*shape, width))
            kept.append(describe(array.reshape(-1, width), getattr(query, name)))
        return query, shape, kept

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        t_min: ArrayLike | None = None,
        t_max: ArrayLike | None = None,
        *,
        skip_hidden_backs: bool = False,
    ) -> Hits:
        """The nearest hits with t_min < t < t_max. All four broadcast together."""
        query, shape, kept = self._rays(origins, directions, t_min, t_max)
        records, weights = np.empty(shape, HIT), np.empty((*shape, 2), np.float32)
        query.hits, query.barycentrics = address(records), address(weights)
        query.skip_hidden_backs = bool(skip_hidden_backs)
        self._ask(records.size, (kept, records, weights), lib.photic_cast_rays, query)
        return Hits(records, weights)

    def occluded(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        t_min: ArrayLike | None = None,
        t_max: ArrayLike | None = None,
        *,
        skip_hidden_backs: bool = False,
    ) -> Array:
        """Whether each ray hits anything, which is quicker to find than what it hits first."""
        query, shape, kept = self._rays(origins, directions, t_min, t_max)
        blocked = np.empty(shape, bool)
        query.blocked, query.skip_hidden_backs = address(blocked), bool(skip_hidden_backs)
        self._ask(blocked.size, (kept, blocked), lib.photic_cast_rays, query)
        return blocked

    def _nearest(self, function: Callable[..., int], points: ArrayLike, reach: float) -> Nearest:
        given, description = _vectors(points, "points"), ffi.new("photic_array *")
        kept = describe(given.reshape(-1, 3), description)
        records = np.empty(given.shape[:-1], NEAREST)
        arguments = description, records.size, _arrays.number(reach, "reach"), address(records)
        self._ask(records.size, (kept, records), function, *arguments)
        return Nearest(records)

    def closest_points(self, points: ArrayLike, reach: float = math.inf) -> Nearest:
        """On any surface within `reach`."""
        return self._nearest(lib.photic_closest_points, points, reach)

    def signed_distance(self, points: ArrayLike, reach: float = math.inf) -> Array:
        """Negative inside closed surfaces. Beyond `reach` it is infinite, with that sign."""
        return self._nearest(lib.photic_signed_distances, points, reach).distance.copy()
