"""Clips in the DAVIS layout, which both masktrack and the peer read."""

from dataclasses import dataclass
from pathlib import Path

import cv2  # type: ignore[import-not-found]
import numpy as np
from PIL import Image

Box = tuple[int, int, int, int]  # left, top, right and bottom, the last two exclusive
VOID = 255


@dataclass(frozen=True)
class Clip:
    """One sequence, and how its objects are seeded."""

    root: Path
    name: str
    seed: str  # "mask" or "box"

    def frames(self) -> list[Path]:
        return sorted(self._folder("JPEGImages").glob("*.jpg"))

    def objects(self) -> list[np.ndarray]:
        """The mask of each object on the first frame."""
        labels = np.array(Image.open(self._folder("Annotations") / f"{self.frames()[0].stem}.png"))
        return [labels == index for index in np.unique(labels) if 0 < index < VOID]

    def _folder(self, kind: str) -> Path:
        usual = self.root / kind / "480p" / self.name
        return usual if usual.is_dir() else next((self.root / kind).glob(f"*/{self.name}"))


def cut(video: Path, frames: int, boxes: list[Box], root: Path) -> Clip:
    """Write the start of a video under root. Its annotations are the boxes: good for seeds, and not for scores."""
    clip = Clip(root, video.stem, "box")
    pictures, annotations = (root / kind / "full" / clip.name for kind in ("JPEGImages", "Annotations"))
    pictures.mkdir(parents=True)
    annotations.mkdir(parents=True)
    capture = cv2.VideoCapture(str(video))
    for n in range(frames):
        ok, picture = capture.read()
        if not ok:
            raise SystemExit(f"compare: cannot read frame {n} of {video}")
        cv2.imwrite(str(pictures / f"{n:05d}.jpg"), picture, [cv2.IMWRITE_JPEG_QUALITY, 98])
        labels = Image.new("P", (picture.shape[1], picture.shape[0]))
        labels.putpalette([level for level in range(256) for _ in "rgb"])
        for index, box in enumerate(boxes, start=1):
            labels.paste(index, box)
        labels.save(annotations / f"{n:05d}.png")
    return clip
