"""Writes RLE vectors from pycocotools: python3 make_vectors.py > vectors.jsonl"""

import json
from collections.abc import Iterator

import numpy as np
from pycocotools import mask as coco


def masks() -> Iterator[np.ndarray]:
    random = np.random.default_rng(1)
    yield np.zeros((3, 4))
    yield np.ones((3, 4))
    yield np.ones((1, 1))
    yield np.eye(5)
    yield np.eye(5)[::-1]
    yield np.pad(np.ones((6, 3)), ((0, 0), (2, 2)))
    yield np.pad(np.ones((1, 1)), ((0, 0), (44, 0)))  # its counts hold a backslash
    y, x = np.mgrid[:24, :37]
    yield np.hypot(x - 20, y - 11) < 9
    for density in (0.02, 0.5, 0.98):
        yield random.random((17, 19)) < density


for pixels in masks():
    pixels = np.asfortranarray(pixels, dtype=np.uint8)
    rle = coco.encode(pixels)
    rle["counts"] = rle["counts"].decode()
    print(json.dumps({"pixels": "".join(map(str, pixels.ravel())), "rle": rle}, separators=(",", ":")))
