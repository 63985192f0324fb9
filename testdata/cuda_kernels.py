"""Print the kernels of ONNX Runtime's CUDA provider as a table. No GPU is needed.

    pip install 'onnxruntime-gpu[cuda,cudnn]==1.32.0'
    LD_LIBRARY_PATH=SITE_PACKAGES/nvidia/cu13/lib:SITE_PACKAGES/nvidia/cudnn/lib \\
        python cuda_kernels.py > cuda-kernels.tsv

The list is compiled into the provider, but it is only handed out by a provider that has opened a device. So the script
runs itself again with stand-ins for the driver, built with cc, in which the calls involved succeed and do nothing.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

DOMAINS = {"": "ai.onnx", "com.microsoft": "com.microsoft"}
OPEN_ENDED = 2**31 - 1

# Each library's functions that the providers import. The first also overrides what their constructors call in the CUDA
# runtime. TensorRT is here because the listing opens that provider too.
STAND_INS = {
    "libcuda.so.1": """
        cuCtxGetCurrent cuCtxPopCurrent_v2 cuCtxPushCurrent_v2 cuCtxSetCurrent cuDeviceGet cuDevicePrimaryCtxRelease_v2
        cuDevicePrimaryCtxRetain cuDeviceTotalMem_v2 cuGetErrorName cuGetErrorString cuInit cuMemGetInfo_v2
        cuTensorMapEncodeTiled
        cudaSetDevice cudaDeviceSynchronize cudaGetDeviceProperties cudaMemGetInfo
    """,
    "libnvinfer.so.10": """
        createInferBuilder_INTERNAL createInferRefitter_INTERNAL createInferRuntime_INTERNAL getInferLibVersion
        getPluginRegistry
    """,
    "libnvonnxparser.so.10": "createNvOnnxParser_INTERNAL createNvOnnxParserRefitter_INTERNAL",
}


def kernel_types() -> Iterator[tuple[str, str, int, int, str, str]]:
    """Yield domain, operator, first and last opset, constraint and type, for each tensor type of each kernel."""
    from onnxruntime.capi.onnxruntime_pybind11_state import get_all_opkernel_def

    for kernel in get_all_opkernel_def():
        if kernel.provider != "CUDAExecutionProvider" or kernel.domain not in DOMAINS:
            continue
        first, last = kernel.version_range
        for constraint, types in kernel.type_constraints.items():
            for name in types:
                if name.startswith("tensor("):
                    yield DOMAINS[kernel.domain], kernel.op_name, first, last, constraint, name[len("tensor(") : -1]


def print_table() -> None:
    """Print a row for each operator, opset range and constraint."""
    import onnxruntime

    table: dict[tuple[str, str, int, int, str], list[str]] = {}
    for row in sorted(set(kernel_types())):
        table.setdefault(row[:-1], []).append(row[-1])
    print(f"# Kernels of CUDAExecutionProvider, as onnxruntime-gpu {onnxruntime.__version__} lists them.")
    print("# Made by cuda_kernels.py. An empty last opset means that the range is open.")
    print("# domain\top\tfirst opset\tlast opset\tconstraint\ttensor types")
    for (domain, op, first, last, constraint), types in table.items():
        print(domain, op, first, "" if last == OPEN_ENDED else last, constraint, ",".join(types), sep="\t")


def build_stand_in(library: Path, functions: str) -> str:
    """Compile a library whose functions all return zero, and return its path."""
    source = "".join(f"long {name}(void) {{ return 0; }}\n" for name in functions.split())
    command = ["cc", "-shared", "-fPIC", f"-Wl,-soname,{library.name}", "-o", str(library), "-xc", "-"]
    subprocess.run(command, input=source, text=True, check=True)
    return str(library)


def run_without_device() -> None:
    """Run print_table in a process that has the stand-ins loaded."""
    with tempfile.TemporaryDirectory() as folder:
        preload = ":".join(build_stand_in(Path(folder, name), functions) for name, functions in STAND_INS.items())
        subprocess.run([sys.executable, __file__, "--print"], env=os.environ | {"LD_PRELOAD": preload}, check=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["--print"]:
        print_table()
    else:
        run_without_device()
