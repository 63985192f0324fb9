"""Usage: consumers.py PREFIX FRAMES...

Opens the exports whose paths begin with each PREFIX, of a clip of so many FRAMES, in the programs that people use.
Prints as JSON what each of them sees. Frames and pixels count from 0, and a box is left, top, right, bottom.
"""

import contextlib
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as rle
from pycocotools.coco import COCO

Seen = Iterator[dict[str, Any]]


def encoded(pixels: Any) -> dict[str, Any]:
    mask = rle.encode(np.asfortranarray(pixels, dtype=np.uint8))
    return {"size": mask["size"], "counts": mask["counts"].decode()}


def pycocotools_coco(prefix: str, _frames: int) -> Seen:
    data = COCO(prefix + ".coco.json")
    for a in data.loadAnns(data.getAnnIds(iscrowd=False)):
        left, top, width, height = a["bbox"]
        yield {
            "frame": int(Path(data.imgs[a["image_id"]]["file_name"]).stem),
            "id": a["track_id"],
            "class": data.cats[a["category_id"]]["name"],
            "box": [left, top, left + width, top + height],
            "mask": encoded(data.annToMask(a)) if a["segmentation"] else None,
        }


def from_supervision(data: Any) -> Seen:
    for path, picture, found in data:
        for box, mask, _, number, _, _ in found:
            assert mask is None or mask.shape == picture.shape[:2]
            yield {
                "frame": int(Path(path).stem),
                "class": data.classes[number],
                "box": box.tolist(),
                "mask": None if mask is None else encoded(mask),
            }


def supervision_coco(prefix: str, _frames: int) -> Seen:
    from supervision import DetectionDataset

    return from_supervision(DetectionDataset.from_coco(str(Path(prefix).parent), prefix + ".coco.json"))


def supervision_yolo(prefix: str, _frames: int) -> Seen:
    from supervision import DetectionDataset

    paths = (f"{prefix}.yolo/{name}" for name in ("images", "labels", "data.yaml"))
    return from_supervision(DetectionDataset.from_yolo(*paths))


def trackeval_mot(prefix: str, frames: int) -> Seen:
    from trackeval.datasets import MotChallenge2DBox

    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "masktrack/data/clip.txt")
        results.parent.mkdir(parents=True)
        results.write_bytes(Path(prefix + ".mot.txt").read_bytes())
        data = MotChallenge2DBox(
            {
                "GT_LOC_FORMAT": str(results),
                "TRACKERS_FOLDER": folder,
                "SEQ_INFO": {"clip": frames},
                "SKIP_SPLIT_FOL": True,
            }
        )
        raw = data.get_raw_seq_data("masktrack", "clip")
        data.do_preproc = False  # the rows are their own truth here, and that would need classes
        data.get_preprocessed_seq_data(raw, "pedestrian")  # which refuses a class, and an id that is there twice
    for frame, (ids, boxes) in enumerate(zip(raw["tracker_ids"], raw["tracker_dets"], strict=True)):
        for number, (left, top, width, height) in zip(ids.tolist(), boxes.tolist(), strict=True):
            yield {"frame": frame, "id": number, "box": [left - 1, top - 1, left - 1 + width, top - 1 + height]}


def datumaro_cvat(prefix: str, frames: int) -> Seen:
    """Plays the tracks as CVAT does: a keyframe's shape stays until the next."""
    from datumaro import AnnotationType, Dataset

    data = Dataset.import_from(prefix + ".cvat.xml", "cvat")
    classes, shapes = data.categories()[AnnotationType.label], {}
    items = {item.attributes["frame"]: item for item in data}
    assert max(items, default=0) < frames
    first = COCO(prefix + ".coco.json").dataset["images"][0]
    for frame in range(frames):
        for a in items[frame].annotations if frame in items else []:
            if a.attributes["keyframe"]:
                shapes[a.attributes["track_id"]] = a
        for number, a in shapes.items():
            if not a.attributes["outside"]:
                left, top, width, height = a.get_bbox()
                polygon = a.type == AnnotationType.polygon
                pixels = polygon and rle.decode(rle.frPyObjects([a.points], first["height"], first["width"]))[:, :, 0]
                yield {
                    "frame": frame,
                    "id": number,
                    "name": a.attributes["name"],
                    "class": classes[a.label].name,
                    "box": [float(edge) for edge in (left, top, left + width, top + height)],
                    "mask": encoded(pixels) if polygon else None,
                }


def main(args: list[str]) -> None:
    consumers = [pycocotools_coco, supervision_coco, supervision_yolo, trackeval_mot, datumaro_cvat]
    with contextlib.redirect_stdout(sys.stderr):
        seen = {
            prefix: {consumer.__name__: list(consumer(prefix, int(frames))) for consumer in consumers}
            for prefix, frames in zip(args[::2], args[1::2], strict=True)
        }
    json.dump(seen, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1:])
