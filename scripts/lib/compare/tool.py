"""Run masktrack, and read its results."""

import json
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pycocotools import mask as coco


@dataclass(frozen=True)
class Tool:
    """The masktrack program, on the CPU."""

    path: Path
    threads: int

    def weights(self) -> Path:
        return Path(self._run("pull").strip())

    def evaluate(self, root: Path, *options: str) -> dict[str, Any]:
        text = self._run("eval", str(root), "--json", "--device=cpu", f"--threads={self.threads}", *options)
        return dict(json.loads(text))

    def _run(self, *args: str) -> str:
        done = subprocess.run([self.path, *args], stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise SystemExit(f"compare: masktrack {args[0]} failed")
        return done.stdout


def agreement(ours: Path, theirs: Path) -> float:
    """The mean IoU of two files of result lines with one object, after the frame that seeds it."""
    masks = [
        [json.loads(line)["objects"][0]["mask"] for line in p.read_text().splitlines()[1:]] for p in (ours, theirs)
    ]
    return statistics.mean(
        float(coco.iou([a], [b], [False])[0, 0] if a and b else a == b) for a, b in zip(*masks, strict=True)
    )
