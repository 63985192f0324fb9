"""Write reference.json: samples of what transformers' SAM 2.1 tiny computes at each stage, on a drawn scene.

    python testdata/reference.py > testdata/reference.json

Needs torch, torchvision and transformers. engine/internal/runner/reference_test.go draws the same scene, with the same
integer arithmetic, and compares each graph with these samples.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import transformers
from transformers import Sam2VideoConfig, Sam2VideoInferenceSession, Sam2VideoModel

REPOSITORY, REVISION = "facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5"
SAMPLES, STRIDE = 48, 7919  # a prime stride visits every channel and all of the picture

# Input size, kind of seed, frames. 256 pads Hiera's windows and 224 does not; 22 frames wrap both of the bank's rings.
CASES = [
    (256, "box", 22),
    (256, "click", 2),
    (256, "clicks", 2),
    (256, "mask", 2),
    (224, "hidden", 5),
    (1024, "box", 2),
]
HIDDEN_FRAMES = (2, 3)  # on which the disc is not drawn, in the case of that name


def disc(size: int, frame: int) -> np.ndarray:
    y, x = np.mgrid[:size, :size]
    return np.asarray((x - size * (24 + frame) // 64) ** 2 + (y - size // 2) ** 2 < (size // 6) ** 2)


def picture(size: int, frame: int, shown: bool) -> torch.Tensor:
    y, x = np.mgrid[:size, :size]
    rgb = np.stack([40 + (x * 7 + y * 3) % 32, 70 + y * 80 // size, 90 + (x // 16 + y // 16) % 2 * 30], axis=-1)
    if shown:
        inside = disc(size, frame)
        rgb[inside] = np.stack([240 - y % 16, 160 + x * 40 // size, 40 + 0 * x], axis=-1)[inside]
    scaled = (rgb / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.from_numpy(scaled).float().permute(2, 0, 1)


def points(size: int, kind: str) -> list[tuple[float, float, int]]:
    x, y, r = size * 24 // 64, size // 2, size // 6
    if kind == "click":
        return [(x, y, 1)]
    if kind == "clicks":
        return [(x, y, 1), (x + r // 2, y, 1), (x, size // 8, 0)]
    return [(x - r, y - r, 2), (x + r, y + r, 3)]


def sample(tensor: torch.Tensor) -> list[float]:
    flat = tensor.flatten()
    return [float(f"{flat[i * STRIDE % len(flat)]:.6g}") for i in range(min(SAMPLES, len(flat)))]


def by_token(feature: torch.Tensor, side: int, levels: int) -> torch.Tensor:
    """Reorder a map [pixels, 1, channels] so that each token's sub-pixels lie together, in Z order."""
    split = feature.view(side, *[2] * levels, side, *[2] * levels, -1)
    return split.permute(*[axis for level in range(levels + 1) for axis in (level, levels + 1 + level)], -1)


def resize(config: Any, size: int) -> Any:
    config.image_size = config.prompt_encoder_config.image_size = size
    config.memory_attention_rope_feat_sizes = [size // 16] * 2
    config.vision_config.backbone_feature_sizes = [[size // stride] * 2 for stride in (4, 8, 16)]
    return config


def load(size: int, repository: str = REPOSITORY, revision: str = REVISION) -> Any:
    config = resize(Sam2VideoConfig.from_pretrained(repository, revision=revision), size)
    return unround(Sam2VideoModel.from_pretrained(repository, revision=revision, config=config).eval())


def unround(model: Any) -> Any:
    # transformers rounds each memory to bfloat16 to save space. The comparison is of the fp32 network, so undo that.
    unrounded: list[torch.Tensor] = []
    encode: Callable[..., tuple[torch.Tensor, torch.Tensor]] = model._encode_new_memory
    model.memory_encoder.register_forward_hook(lambda _module, _args, out: unrounded.append(out[0]))

    def encode_unrounded(**arguments: Any) -> tuple[torch.Tensor, torch.Tensor]:
        _, positions = encode(**arguments)
        return unrounded.pop().flatten(2).permute(2, 0, 1), positions  # the occlusion mark was added in place

    model._encode_new_memory = encode_unrounded
    return model


def run(size: int, kind: str, count: int, make: Callable[[int], Any] = load) -> dict[str, Any]:
    model = make(size)
    session = Sam2VideoInferenceSession(video_height=size, video_width=size, dtype=torch.float32)
    slot, clicks = session.obj_id_to_idx(1), [] if kind == "mask" else points(size, kind)
    if kind == "mask":
        session.add_mask_inputs(slot, 0, torch.from_numpy(disc(size, 0))[None, None].float())
    else:
        table = torch.tensor(clicks)[None, None]
        session.add_point_inputs(slot, 0, {"point_coords": table[..., :2].float(), "point_labels": table[..., 2]})
    session.obj_with_new_inputs = [1]

    frames, decoder = [], model.mask_decoder
    for t in range(count):
        shown = kind != "hidden" or t not in HIDDEN_FRAMES
        model(inference_session=session, frame=picture(size, t, shown))
        out = session.output_dict_per_obj[slot]["non_cond_frame_outputs" if t else "cond_frame_outputs"][t]
        stages = {"memory_bank": out.get("banked", out["maskmem_features"]), "pointer_bank": out["object_pointer"]}
        if t or kind != "mask":  # a drawn mask is its own result
            stages |= {"logits": out["pred_masks"], "score": out["object_score_logits"]}
        if t == 0:
            fine, middle, features = session.cache.get_vision_features(0)["vision_feats"]
            stages |= {  # the graphs fold the upscaling's biases into the skips
                "features": features,
                "middle_skip": by_token(middle + decoder.upscale_conv1.bias, size // 16, 1),
                "fine_skip": by_token(fine + decoder.upscale_conv2.bias, size // 16, 2),
            }
        frames.append({"shown": shown, "stages": {name: sample(value) for name, value in stages.items()}})
    return {"size": size, "kind": kind, "points": clicks, "frames": frames}


if __name__ == "__main__":
    with torch.no_grad():
        cases = [run(*case) for case in CASES]
    made_by = f"transformers {transformers.__version__}"
    json.dump({"made_by": made_by, "stride": STRIDE, "cases": cases}, sys.stdout, separators=(",", ":"))
    print()
