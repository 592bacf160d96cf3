"""The machine's OpenCL devices."""

from functools import cache
from typing import NamedTuple

from ._library import call, ffi, lib, text


class Device(NamedTuple):
    """Its position in `photic.devices()` is its number."""

    name: str
    platform: str
    driver: str
    is_gpu: bool
    is_cpu: bool
    shares_memory: bool
    is_default: bool
    compute_units: int
    memory: int


@cache
def prepare_drivers() -> None:
    lib.photic_prepare_drivers()


def devices() -> list[Device]:
    """This starts the drivers, so it counts as a use of a device for `fork`."""
    prepare_drivers()
    count = ffi.new("size_t *")
    call(lib.photic_devices, ffi.NULL, 0, count)
    found = ffi.new("photic_device_info[]", count[0])
    call(lib.photic_devices, found, len(found), count)
    records = ([getattr(info, field) for field in Device._fields] for info in found)
    return [
        Device._make(text(value) if isinstance(value, ffi.CData) else value for value in record)
        for record in records
    ]
