"""Write refine.json: samples of what transformers' SAM 2.1 tiny makes of corrections, on the scene of reference.py.

    python testdata/refine.py > testdata/refine.json

Each is given the points so far and the logits of the one before, as Meta's video predictor does it.
"""

import json
import sys
from typing import Any

import torch
import transformers
from reference import STRIDE, load, picture, points, sample
from transformers import Sam2VideoInferenceSession

SIZE, MOST = 256, 32.0
BOX = points(SIZE, "box")
CLICKS = [(SIZE * 26 // 64, SIZE // 2, 1), (SIZE * 36 // 64, SIZE // 2, 0)]


def prompt(clicks: list[Any]) -> dict[str, torch.Tensor]:
    table = torch.tensor(clicks)[None, None]
    return {"point_coords": table[..., :2].float(), "point_labels": table[..., 2]}


def run(model: Any, frame: int) -> dict[str, Any]:
    session = Sam2VideoInferenceSession(video_height=SIZE, video_width=SIZE, dtype=torch.float32)
    slot = session.obj_id_to_idx(1)
    session.add_point_inputs(slot, 0, prompt(BOX))
    session.obj_with_new_inputs = [1]
    for t in range(frame + 1):
        logits = model(inference_session=session, frame=picture(SIZE, t, True)).pred_masks

    steps = []
    for count in range(1, len(CLICKS) + 1):
        clicks = (BOX if frame == 0 else []) + CLICKS[:count]
        out = model._run_single_frame_inference(
            inference_session=session,
            frame_idx=frame,
            obj_idx=slot,
            batch_size=1,
            is_init_cond_frame=frame == 0,
            point_inputs=prompt(clicks),
            mask_inputs=None,
            reverse=False,
            prev_sam_mask_logits=logits.clamp(-MOST, MOST),
            streaming=True,
        )
        logits = out["pred_masks"]
        steps.append({"points": clicks, "logits": sample(logits), "pointer": sample(out["object_pointer"])})
    return {"frame": frame, "steps": steps}


if __name__ == "__main__":
    with torch.no_grad():
        network = load(SIZE)
        cases = [run(network, frame) for frame in (0, 3)]
    made_by = f"transformers {transformers.__version__}"
    reference = {"made_by": made_by, "stride": STRIDE, "size": SIZE, "box": BOX, "cases": cases}
    json.dump(reference, sys.stdout, separators=(",", ":"))
    print()
