"""Time masktrack beside the transformers model on the CPU, one after the other, on the same frames.

exact-1, exact-4   search=whole with full banks, on 1 or 4 objects of vtest.avi
davis              the default search on the folder that --davis names, with J&F
pedestrian         the default search on one pedestrian of vtest.avi, with its mean IoU with the exact masks
"""

import argparse
import os
import shlex
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from clips import Box, Clip, cut
from peer import FULL_BANK, Cost, Peer
from tool import Tool, agreement

# Three pedestrians and the sign, on the first frame of vtest.avi. The first stays in view, and walks up to the others.
STREET: list[Box] = [(252, 217, 285, 309), (499, 155, 531, 234), (638, 238, 686, 323), (413, 203, 444, 243)]

METHOD = """\
masktrack runs every frame, and is timed from decoded frames to finished masks. Of transformers only the model's call
is timed. For each number of objects it runs frames 0 and 1, has its banks filled with copies of frame 1, and is timed
on {timed} more from frame {full} on. The exact cases compare those frames. In the others, its time for a clip is added
up from these measurements, with the cost rising evenly while the banks fill."""


@dataclass(frozen=True)
class Row:
    """One case's seconds a frame."""

    ours: float
    theirs: float
    note: str


class Comparison:
    """The cases, and what they share."""

    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options, self.work = options, work
        self.tool = Tool(options.tool, options.threads)
        self.peer = Peer(self.tool.weights(), options.input_size, options.threads)
        self.exact_setting = ["--search=whole", f"--input-size={options.input_size}"]

    def exact(self, objects: int) -> Row:
        clip = cut(self.options.vtest, FULL_BANK + self.options.timed, STREET[:objects], self.work / f"exact-{objects}")
        report = self.tool.evaluate(clip.root, "--seed=box", *self.exact_setting)
        return Row(statistics.mean(report["step_seconds"][FULL_BANK:]), self._cost(clip).full, "full banks")

    def davis(self) -> Row:
        root, limit = self.options.davis, self.options.frames
        excluded = [f"--exclude={self.options.exclude}"] if self.options.exclude else []
        report = self.tool.evaluate(root, f"--frames={limit or 0}", *excluded, *self.options.setting)
        costs: dict[int, Cost] = {}
        total, frames = 0.0, 0
        for name, objects in Counter(score["sequence"] for score in report["objects"]).items():
            clip = Clip(root, name, report["seed"])
            if objects not in costs:
                costs[objects] = self._cost(clip)
            length = len(clip.frames()[:limit])
            total, frames = total + costs[objects].total(length), frames + length
        note = f"J&F {report['jf']:.3f} on {report['frames']} frames"
        return Row(report["track_seconds"] / report["frames"], total / frames, note)

    def pedestrian(self) -> Row:
        frames = self.options.frames or 40
        clip = cut(self.options.vtest, frames, STREET[:1], self.work / "pedestrian")
        ours = self.work / "ours"
        exact = (self.options.cache or self.work) / f"exact-{self.options.input_size}-{frames}"
        lines = f"{clip.name}.jsonl"
        if not (exact / lines).exists():
            self.tool.evaluate(clip.root, "--seed=box", f"--results={exact}", *self.exact_setting)
        report = self.tool.evaluate(clip.root, "--seed=box", f"--results={ours}", *self.options.setting)
        iou = agreement(ours / lines, exact / lines)
        note = f"mean IoU {iou:.3f} with search=whole at {self.options.input_size}, on {frames} frames"
        return Row(report["track_seconds"] / frames, self._cost(clip).total(frames) / frames, note)

    def _cost(self, clip: Clip) -> Cost:
        cost = self.peer.cost(clip, self.options.timed)
        print(
            f"  transformers, {len(clip.objects())} in {clip.name}: {cost.seed:.3f} s to seed,"
            f" {cost.first:.3f} with one memory, {cost.full:.3f} with full banks",
            file=sys.stderr,
        )
        return cost


CASES: dict[str, Callable[[Comparison], Row]] = {
    "exact-1": lambda c: c.exact(1),
    "exact-4": lambda c: c.exact(4),
    "davis": Comparison.davis,
    "pedestrian": Comparison.pedestrian,
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("compare", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="by default all, and davis only with --davis")
    add("--davis", type=Path, metavar="FOLDER", help="a folder in the DAVIS layout")
    add("--exclude", metavar="OBJECTS", help='what to leave out of J&F, such as "kite-surf 2"')
    add("--input-size", type=int, default=1024, metavar="N", help="of transformers and the exact runs (default 1024)")
    add("--setting", type=shlex.split, default=[], help='to try in place of the default: --setting="--search near"')
    add("--frames", type=int, metavar="N", help="of each clip (default all of DAVIS's, and 40 of the pedestrian)")
    add("--timed", type=int, default=2, metavar="N", help="frames to time with full banks (default 2)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), metavar="N", help="for both (default all cores)")
    add("--cache", type=Path, metavar="FOLDER", help="keep the pedestrian's exact masks here, for later runs")
    add("--tool", type=Path, required=True, help="another masktrack than the one in build/")
    add("--vtest", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    options.cases = list(dict.fromkeys(options.cases)) or [case for case in CASES if options.davis or case != "davis"]
    if unknown := [case for case in options.cases if case not in CASES]:
        parser.error(f"there is no case {unknown[0]}: use {', '.join(CASES)}")
    if "davis" in options.cases and not (options.davis and options.davis.is_dir()):
        parser.error("the davis case needs --davis to name a folder")
    if min(options.timed, options.threads) < 1 or (options.frames is not None and options.frames < 3):
        parser.error("--timed and --threads must be at least 1, and --frames at least 3")
    if options.input_size < 64 or options.input_size % 32:
        parser.error("--input-size must be a multiple of 32, from 64 up")
    if not options.tool.is_file():
        parser.error(f"there is no {options.tool}: run scripts/setup")
    options.tool = options.tool.resolve()
    return options


def main() -> None:
    options = parse()
    with tempfile.TemporaryDirectory() as work:
        comparison = Comparison(options, Path(work))
        print(f"Seconds a frame on {options.threads} CPU threads, beside {comparison.peer.name}.")
        print(METHOD.format(timed=options.timed, full=FULL_BANK))
        print(f"\n{'case':10} {'masktrack':>10} {'transformers':>13} {'ratio':>7}", flush=True)
        for case in options.cases:
            row = CASES[case](comparison)
            print(f"{case:10} {row.ours:10.3f} {row.theirs:13.3f} {row.theirs / row.ours:7.2f}  {row.note}", flush=True)


if __name__ == "__main__":
    main()
