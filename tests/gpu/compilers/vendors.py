"""Each vendor's compiler, as a function from a program to the figures of its kernels."""

import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import install

Figures = dict[str, int]
Kernels = dict[str, Figures]

MOST_SECONDS = "600"  # an optimiser may never end


class CompileError(Exception):
    pass


@dataclass
class Compiler:
    vendor: str  # as whose device the test GPU poses, to be handed the right programs
    prepare: Callable[[], Callable[[Path, list[str]], Kernels]]


def run(*command: str | Path, **environment: str) -> str:
    result = subprocess.run(
        ["timeout", "--verbose", MOST_SECONDS, *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        env=os.environ | environment,
        check=False,
    )
    if result.returncode:
        raise CompileError(result.stdout.strip() or f"exit status {result.returncode}")
    return result.stdout


def number(pattern: str, text: str) -> int:
    found = re.search(pattern, text)
    if not found:
        raise CompileError(f"the compiler's output has no {pattern!r}")
    return int(found[1])


def split_by(pattern: str, text: str) -> dict[str, str]:
    """The text after each match, under the match's first group."""
    parts = re.split(pattern, text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@dataclass
class InstructionSet:
    """Patterns for the instructions that mark a node step."""

    wide_load: str
    minimum_or_maximum: str
    private_load: str
    private_store: str

    def node_step(self, innermost_loops: Iterable[list[str]]) -> Figures:
        """Of the loops that read a node, cross boxes and push on a stack, the longest."""

        def count(pattern: str, loop: list[str]) -> int:
            return sum(re.search(pattern, instruction) is not None for instruction in loop)

        steps = [
            (len(loop), count(self.private_load, loop))
            for loop in innermost_loops
            if count(self.wide_load, loop) >= 3
            and count(self.minimum_or_maximum, loop) >= 8
            and count(self.private_store, loop) >= 1
            and count("MUFU|v_rcp", loop) == 0
        ]
        if not steps:
            return {}
        return {"step": max(steps)[0], "step_loads": max(loads for _, loads in steps)}


SASS = InstructionSet(r"LDG\S*\.128", "MNMX", r"\bLDL", r"\bSTL")
RDNA = InstructionSet("global_load_dwordx[34]", "v_m(in|ax)3?_", "buffer_load", "buffer_store")


def sass_loops(listing: str) -> list[list[str]]:
    """The innermost loops. One runs from a label to the last branch back to it."""
    code: list[str] = []
    labels: dict[str, int] = {}
    ends: dict[int, int] = {}
    for label, instruction in re.findall(
        r"^(\.L\w+):|^\s+/\*\w+\*/\s+(.*);", listing, re.MULTILINE
    ):
        if label:
            labels[label] = len(code)
            continue
        code.append(instruction)
        target = re.search(r"BRA.*(\.L\w+)", instruction)
        if target and target[1] in labels:
            ends[labels[target[1]]] = len(code)
    return [
        code[start:end]
        for start, end in ends.items()
        if not any(start < inner and inner_end <= end for inner, inner_end in ends.items())
    ]


def nvidia(version: str, package: str, library: str, front: str, back: str) -> Compiler:
    """`front` is the architecture of the PTX, and `back` that of the machine code."""

    def prepare() -> Callable[[Path, list[str]], Kernels]:
        folder = install.from_debian(f"nvidia-{version}", "non-free", package)
        driver = next(folder.rglob(f"{library}.so.{version}.*"))
        tools = install.from_pypi(
            "cuda-13.0", "nvidia-cuda-nvcc==13.0.88", "nvidia-cuda-nvdisasm==13.2.51"
        )
        tools /= "nvidia/cu13/bin"

        def measure(source: Path, options: list[str]) -> Kernels:
            ptx, cubin = source.with_suffix(".ptx"), source.with_suffix(".cubin")
            run(sys.executable, __file__, driver, source, ptx, *options, "-cl-nv-arch", front)
            # In the driver, this option goes on to the assembler.
            limit = re.findall(r"-cl-nv(-maxrregcount=\d+)", " ".join(options))
            log = run(tools / "ptxas", "-v", f"-arch={back}", *limit, ptx, "-o", cubin)
            listing = run(tools / "nvdisasm", "-c", cubin)
            source.with_suffix(".sass").write_text(listing)
            code = split_by(r"^\.text\.(\w+):", listing)
            return {
                name: {
                    "registers": number(r"Used (\d+) registers", text),
                    "spills": number(r"(\d+) bytes spill stores", text),
                    "stack": number(r"(\d+) bytes stack frame", text),
                    "code_kb": len(re.findall(r"^\s+/\*\w+\*/", code[name], re.MULTILINE))
                    * 16
                    // 1000,
                }
                | SASS.node_step(sass_loops(code[name]))
                for name, text in split_by(r"Compiling entry function '(\w+)'", log).items()
            }

        return measure

    return Compiler("nvidia", prepare)


def rdna_loops(listing: str) -> list[list[str]]:
    """The innermost loops, from the comments in which LLVM names each block's loop."""
    loops: dict[str, list[str]] = {}
    for label, block in split_by(r"^(?:\.L|; %)((?:BB|bb\.)\w+):", listing).items():
        member = re.search(r"in Loop: Header=(\w+)", block)
        header = member[1] if member else label
        loops.setdefault(header, []).extend(re.findall(r"^\t([a-z].*)", block, re.MULTILINE))
        if "This Inner Loop Header" in block:
            loops[header].append("innermost")
    return [
        [line for line in loop if line != "innermost"]
        for loop in loops.values()
        if "innermost" in loop
    ]


def prepare_amd() -> Callable[[Path, list[str]], Kernels]:
    install.run("clang-19", "--version")
    libraries = install.from_conda_forge("rocm-6.4", "rocm-device-libs=6.4") / "lib/amdgcn/bitcode"
    clang = ["clang-19", "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-O3", "-S"]

    def measure(source: Path, options: list[str]) -> Kernels:
        output = source.with_suffix(".s")
        run(*clang, f"--rocm-device-lib-path={libraries}", *options, source, "-o", output)
        listing = output.read_text()
        code = split_by(r"^(\w+): +; @", listing)
        return {
            name: {
                "registers": number(r"\.vgpr_count: +(\d+)", text),
                "spills": 4 * number(r"\.vgpr_spill_count: +(\d+)", text),
                "stack": number(r"\.private_segment_fixed_size: +(\d+)", text),
                "code_kb": number(r"codeLenInByte = (\d+)", code[name]) // 1000,
            }
            | RDNA.node_step(rdna_loops(code[name]))
            for name, text in split_by(r"^    \.name: +(\w+)", listing).items()
        }

    return measure


def prepare_intel() -> Callable[[Path, list[str]], Kernels]:
    packages = "intel-opencl-icd libigc1 libigdfcl1 libigdgmm12 libopencl-clang14"
    packages += " libllvmspirvlib14 libllvm14 libclang-cpp14"
    folder = install.from_debian("intel", "main", *packages.split()) / "usr"
    path = os.pathsep.join({str(library.parent) for library in folder.rglob("lib*.so*")})

    def measure(source: Path, options: list[str]) -> Kernels:
        output = source.with_suffix(".intel")
        command = [
            "compile",
            "-device",
            "dg2-g10",
            "--format",
            "zebin",
            "-options",
            " ".join(options),
        ]
        run(
            folder / "bin/ocloc",
            *command,
            "-file",
            source,
            "-out_dir",
            output,
            LD_LIBRARY_PATH=path,
        )
        binary = next(output.glob("*.bin")).read_bytes().decode("latin-1")
        description = binary[binary.index("kernels:\n") :].partition("\0")[0]
        kernels = split_by(r"^  - name: +(\w+)", re.split(r"\n(?=\w)", description)[0])

        def memory(usage: str, text: str) -> int:
            return sum(map(int, re.findall(rf"usage: +{usage}\s+size: +(\d+)", text)))

        return {
            name: {
                "registers": number(r"grf_count: +(\d+)", text),
                "spills": memory("spill_fill_space", text),
                "stack": memory("private_space", text),
                "simd": number(r"simd_size: +(\d+)", text),
            }
            for name, text in kernels.items()
            if not name.startswith("Intel_Symbol_Table")
        }

    return measure


COMPILERS = {
    "nvidia-535": nvidia("535", "libnvidia-nvvm4", "libnvidia-nvvm", "sm_90", "sm_90"),
    # The last driver for Kepler cards. No current assembler targets those.
    "nvidia-470": nvidia(
        "470", "libnvidia-tesla-470-compiler", "libnvidia-compiler", "sm_35", "sm_75"
    ),
    "amd": Compiler("other", prepare_amd),
    "intel": Compiler("other", prepare_intel),
}


def write_ptx(library: str, source: str, output: str, *options: str) -> int:
    """Calls the compiler in NVIDIA's driver, whose entry point is exported but not documented."""
    text = Path(source).read_bytes()
    flags = " ".join([*options, "-cl-nv-cstd=CL1.2", "-nv-m64"]).encode()
    texts, sizes = (ctypes.c_char_p * 1)(text), (ctypes.c_size_t * 1)(len(text))
    log, ptx = (ctypes.c_char_p * 1)(), (ctypes.c_char_p * 1)()
    status = ctypes.CDLL(library).NvCliCompileProgram(texts, 1, sizes, flags, log, ptx)
    sys.stdout.buffer.write(log[0] or b"")
    Path(output).write_bytes(ptx[0] or b"")
    return int(status != 0)


# In a process of its own: the two drivers cannot share one, and either may crash.
if __name__ == "__main__":
    sys.exit(write_ptx(*sys.argv[1:]))
