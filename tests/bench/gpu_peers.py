#!/usr/bin/env python3
"""Times the chain of resident_bench (compose, sums, smooth, subtract, normalize, overlay) in PyTorch and in CuPy.

The method is that benchmark's: 64 resident frames of 2048x3072, over four streams, replayed as a graph. Masks are a
byte per pixel, as these libraries hold them. It needs a GPU, torch and cupy.
"""

import statistics
from collections.abc import Callable
from typing import Any

import cupy  # type: ignore
import torch  # type: ignore
from cupyx.scipy import ndimage  # type: ignore

SHAPE = (2048, 3072)
FRAMES = 64
LANES = 4
WEIGHTS = (0.00026386508, 0.10645077, 0.78657073, 0.10645077, 0.00026386508)
LOW, HIGH = -50.0, 60.0

Array = Any
Chain = Callable[[Array, Array, Array, Array, Array], tuple[Array, ...]]


def torch_chain(frame: Array, committed: Array, exclude: Array, roi: Array, baseline: Array) -> tuple[Array, ...]:
    composed = committed & ~exclude
    sums = [values.sum(1, dtype=torch.int32).sum() for values in (composed, composed & roi, frame * roi)]
    values = frame.float()
    for axis, size in enumerate(SHAPE):
        places = torch.arange(size, device="cuda")
        taps = (torch.where(near < 0, -1 - near, torch.minimum(near, 2 * size - 1 - near))
                for near in (places + step for step in range(-2, 3)))
        values = sum(weight * values.index_select(axis, tap) for weight, tap in zip(WEIGHTS, taps))
    grey = (((values - baseline).clamp(LOW, HIGH) - LOW) / (HIGH - LOW) * 255).to(torch.uint8)
    tint = torch.where(torch.arange(3, device="cuda") == 0, 5, 770)
    tinted = ((7 * grey.int()[..., None] + tint.int()) // 10).to(torch.uint8)
    return grey, torch.where(composed[..., None], tinted, grey[..., None]), *sums


def cupy_chain() -> Chain:
    weights = cupy.array(WEIGHTS, cupy.float32)
    tint = cupy.array([5, 770, 770], cupy.int32)

    def compose(committed: Array, exclude: Array, roi: Array, frame: Array) -> tuple[Array, ...]:
        composed = committed & ~exclude
        return composed, composed & roi, frame * roi

    def normalize(values: Array, baseline: Array) -> Array:
        return ((cupy.clip(values - baseline, LOW, HIGH) - LOW) / (HIGH - LOW) * 255).astype(cupy.uint8)

    def overlay(grey: Array, composed: Array, added: Array) -> Array:
        return cupy.where(composed, ((7 * grey.astype(cupy.int32) + added) // 10).astype(cupy.uint8), grey)

    fused = {step: cupy.fuse(step) for step in (compose, normalize, overlay)}

    def chain(frame: Array, committed: Array, exclude: Array, roi: Array, baseline: Array) -> tuple[Array, ...]:
        layers = fused[compose](committed, exclude, roi, frame)
        values = ndimage.correlate1d(frame, weights, axis=0, output=cupy.float32, mode="reflect")
        grey = fused[normalize](ndimage.correlate1d(values, weights, axis=1, mode="reflect"), baseline)
        return grey, fused[overlay](grey[..., None], layers[0][..., None], tint), *(layer.sum() for layer in layers)

    return chain


def microseconds(step: Callable[[int], object]) -> float:
    """Per frame, in the median pass. Both libraries' work goes to PyTorch's streams."""
    lanes = [torch.cuda.Stream() for _ in range(LANES)]

    def one_pass() -> None:
        for lane in lanes:
            lane.wait_stream(torch.cuda.current_stream())
        for index in range(FRAMES):
            lane = lanes[index % LANES]
            with torch.cuda.stream(lane), cupy.cuda.ExternalStream(lane.cuda_stream):
                step(index)
        for lane in lanes:
            torch.cuda.current_stream().wait_stream(lane)

    one_pass()  # Compiles, and fills the memory pools.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        one_pass()
    passes_ms = []
    for _ in range(21):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        graph.replay()
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        passes_ms.append(start.elapsed_time(end))
    return float(1e3 * statistics.median(passes_ms) / FRAMES)


def main() -> None:
    def noise(top: int, dtype: Any) -> Array:
        return torch.randint(top, SHAPE, device="cuda").to(dtype)

    shared = [noise(2, torch.bool), noise(256, torch.float32)]
    for_torch = [[noise(256, torch.uint8), noise(2, torch.bool), noise(2, torch.bool), *shared] for _ in range(FRAMES)]
    for_cupy = [[cupy.asarray(array) for array in arrays] for arrays in for_torch]
    in_torch, in_cupy = torch.compile(torch_chain, fullgraph=True), cupy_chain()
    for ours, theirs in zip(in_torch(*for_torch[0]), in_cupy(*for_cupy[0])):
        if abs(ours.cpu().numpy().astype(int) - theirs.get().astype(int)).max() > 1:
            raise SystemExit("the two peers do not compute the same thing")
    print(f"PyTorch {torch.__version__}, compiled: {microseconds(lambda i: in_torch(*for_torch[i])):.1f} µs a frame")
    print(f"CuPy {cupy.__version__}, fused: {microseconds(lambda i: in_cupy(*for_cupy[i])):.1f} µs a frame")


if __name__ == "__main__":
    main()
