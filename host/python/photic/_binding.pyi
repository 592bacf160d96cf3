# The build writes _binding.py from photic.h.
from typing import Any

ffi: Any
LIBRARY: str
