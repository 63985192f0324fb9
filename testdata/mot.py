"""Write mot/: two made-up sequences in MOTChallenge's layout, faulty tracks for them, and TrackEval's scores.

    python testdata/mot.py

Needs trackeval.
"""

import json
import random
from pathlib import Path
from typing import Any

from trackeval.datasets import MotChallenge2DBox
from trackeval.metrics import CLEAR, HOTA, Count, Identity

FOLDER = Path(__file__).with_suffix("")
FRAMES = 30
BLIND = 17  # a frame with no tracks
# Each thing's class. Only 1 counts; 7 and 8 excuse a track, and 3 does not.
SEQUENCES = {"walkers": [1] * 6, "mixed": [1, 1, 1, 7, 8, 3]}


def write(name: str, classes: list[int]) -> None:
    """Things cross each other. Their tracks shake, drop out, double, swap and change their ids."""
    chance = random.Random(name)
    labels, tracks = [], []
    ids = list(range(1, len(classes) + 1))
    paths = [(chance.uniform(0, 90), chance.uniform(-3, 3), chance.uniform(0, 25)) for _ in classes]
    for frame in range(1, FRAMES + 1):
        if frame % 11 == 0:
            ids[0], ids[1] = ids[1], ids[0]
        if frame % 7 == 0:
            ids[chance.randrange(len(ids))] = 10 + frame
        for thing, (kind, (start, speed, top)) in enumerate(zip(classes, paths, strict=True)):
            box = [start + speed * frame, top, 30, 80]
            if frame > thing:
                labels.append(f"{frame},{thing + 1},{box[0]:.2f},{top:.2f},30,80,{int(kind == 1)},{kind},1\n")
            for track, share in ((ids[thing], 0.85), (100 + thing, 0.15)):
                if chance.random() < share and frame != BLIND:
                    shaken = ",".join(f"{side + chance.gauss(0, 3.5):.2f}" for side in box)
                    tracks.append(f"{frame},{track},{shaken},1,-1,-1,-1\n")
    (FOLDER / name / "gt").mkdir(parents=True, exist_ok=True)
    (FOLDER / name / "gt" / "gt.txt").write_text("".join(labels))
    (FOLDER / "tracks").mkdir(exist_ok=True)
    (FOLDER / "tracks" / f"{name}.txt").write_text("".join(tracks))


def figures(hota: Any, clear: Any, identity: Any, count: Any) -> dict[str, float]:
    return {
        "hota": 100 * hota["HOTA"].mean(),
        "idf1": 100 * identity["IDF1"],
        "mota": 100 * clear["MOTA"],
        "switches": int(clear["IDSW"]),
        "missed": int(clear["CLR_FN"]),
        "false": int(clear["CLR_FP"]),
        "ids": int(count["IDs"]),
    }


def main() -> None:
    for name, classes in SEQUENCES.items():
        write(name, classes)
    dataset = MotChallenge2DBox(
        {
            "GT_FOLDER": str(FOLDER),
            "TRACKERS_FOLDER": str(FOLDER),
            "TRACKERS_TO_EVAL": ["tracks"],
            "TRACKER_SUB_FOLDER": "",
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": dict.fromkeys(SEQUENCES, FRAMES),
            "PRINT_CONFIG": False,
        }
    )
    data = {
        name: dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("tracks", name), "pedestrian")
        for name in SEQUENCES
    }
    metrics = HOTA(), CLEAR({"PRINT_CONFIG": False}), Identity({"PRINT_CONFIG": False}), Count()
    results = [{name: metric.eval_sequence(data[name]) for name in SEQUENCES} for metric in metrics]
    scores = {name: figures(*(result[name] for result in results)) for name in SEQUENCES}
    scores["all"] = figures(*(m.combine_sequences(result) for m, result in zip(metrics, results, strict=True)))
    (FOLDER / "scores.json").write_text(json.dumps(scores, indent=1) + "\n")


if __name__ == "__main__":
    main()
