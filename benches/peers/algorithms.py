"""Times PyOpenCL's or CUDA's algorithms: `algorithms.py pyopencl|cuda DEVICE_NAME`.

Answers each line `WORK LENGTH` with the median seconds of that work, on data that is on the device.
"""

import functools
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

# The result of a job is a number, or an array of the peer's own type.
Job = Callable[[], Any]
Jobs = dict[str, Job]
# Creates the jobs for the integer and the float input, and waits for the device.
Peer = tuple[Callable[[np.ndarray, np.ndarray], Jobs], Callable[[], None]]


def pyopencl_jobs(device_name: str) -> Peer:
    import pyopencl as cl
    import pyopencl.array as array
    from pyopencl.algorithm import RadixSort, copy_if
    from pyopencl.elementwise import ElementwiseKernel
    from pyopencl.scan import InclusiveScanKernel
    from pyopencl.tools import ImmediateAllocator, MemoryPool

    devices = (device for platform in cl.get_platforms() for device in platform.get_devices())
    context = cl.Context([next(device for device in devices if device.name.strip() == device_name)])
    queue = cl.CommandQueue(context)
    pool = MemoryPool(ImmediateAllocator(queue))
    scan = InclusiveScanKernel(context, np.uint32, "a + b", neutral="0")
    sort = RadixSort(context, "unsigned *k", key_expr="k[i]", sort_arg_names=["k"])
    fused = ElementwiseKernel(context, "float *x, float *y", "y[i] = 2 * x[i] + x[i] * x[i]")

    def jobs(integers: np.ndarray, floats: np.ndarray) -> Jobs:
        u, f = (array.to_device(queue, host, allocator=pool) for host in (integers, floats))
        sums, mapped = array.empty_like(u), array.empty_like(f)

        def keep_half() -> array.Array:
            kept, count, _ = copy_if(u, "ary[i] < 0x80000000u")
            return kept[: int(count.get())]

        return {
            "sum": lambda: array.sum(f).get(),
            "scan": lambda: (scan(u, sums, allocator=pool), sums)[1],
            "sort": lambda: sort(u, key_bits=32, allocator=pool)[0][0],
            "filter": keep_half,
            "map": lambda: (fused(f, mapped), mapped)[1],
        }

    return jobs, queue.finish


def cuda_jobs(device_name: str) -> Peer:
    import cupy
    import torch

    assert torch.cuda.get_device_name() == device_name, "CUDA's first device is another one"
    fused = cupy.ElementwiseKernel("float32 x", "float32 y", "y = 2 * x + x * x")

    def jobs(integers: np.ndarray, floats: np.ndarray) -> Jobs:
        u, f = cupy.asarray(integers), cupy.asarray(floats)
        signed, torch_f = torch.from_dlpack(u.view(np.int32)), torch.from_dlpack(f)
        return {
            "sum": lambda: torch_f.sum().item(),
            "scan": lambda: torch.cumsum(signed, 0, dtype=torch.int32),
            "sort": lambda: cupy.sort(u),
            "filter": lambda: torch.masked_select(signed, signed >= 0),
            "map": lambda: fused(f),
        }

    return jobs, torch.cuda.synchronize


def on_host(result: Any) -> Any:
    if hasattr(result, "cpu"):
        return result.cpu().numpy().view(np.uint32)
    return result.get() if hasattr(result, "get") else result


def main(peer: str, device_name: str) -> None:
    jobs, finish = {"pyopencl": pyopencl_jobs, "cuda": cuda_jobs}[peer](device_name)

    @functools.lru_cache(1)
    def inputs(length: int) -> tuple[np.ndarray, np.ndarray, Jobs]:
        integers = np.random.default_rng(1).integers(0, 2**32, length, dtype=np.uint32)
        floats = (integers / 2**32).astype(np.float32)
        return integers, floats, jobs(integers, floats)

    @functools.lru_cache(1)
    def checked_job(work: str, length: int) -> Job:
        integers, floats, job_of = inputs(length)
        found = on_host(job_of[work]())
        is_right = {
            "sum": lambda: np.isclose(found, floats.sum(dtype=np.float64), rtol=1e-3),
            "scan": lambda: np.array_equal(found, integers.cumsum(dtype=np.uint32)),
            "sort": lambda: np.array_equal(found, np.sort(integers)),
            "filter": lambda: np.array_equal(found, integers[integers < 2**31]),
            "map": lambda: np.allclose(found, 2 * floats + floats * floats),
        }
        assert is_right[work](), f"{peer}'s {work} is wrong"
        return job_of[work]

    for work, length in map(str.split, sys.stdin):
        job, times = checked_job(work, int(length)), []
        # Several runs, since the first finds the device in another process's context.
        while len(times) < 9 and sum(times) < 0.1:
            start = time.perf_counter()
            job()
            finish()
            times.append(time.perf_counter() - start)
        print(statistics.median(times), flush=True)


main(*sys.argv[1:])
