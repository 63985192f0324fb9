"""Write family/NAME.json: what reference.py records of SAM 2.1 tiny, for the other models.

    python testdata/family.py [NAME...]

Needs timm as well. Two of the models have random weights, which engine/enginetest/random.go draws in the same way.
"""

import json
import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import reference
import torch
import transformers as hf

# Input size, kind of seed, frames. 320 pads every model's windows. At 256 each of EdgeTAM's local latents has one
# token to read, and at 768 nine.
HIERA_CASES = [(256, "box", 22), (320, "mask", 2), (1024, "box", 2)]
EDGETAM_CASES = [(512, "box", 22), (256, "click", 2), (256, "mask", 2), (768, "clicks", 2), (1024, "box", 2)]

REVISIONS = {
    "small": "ee5bba1d82bb8749febdf90f45e84b687142ba03",
    "base-plus": "b7320756a13354e7530a63935656d35b2f91a290",
    "large": "665f8e2ad61cf5f53d65644ff27c8ee525124610",
}


def edgetam_config() -> Any:
    """The published model's, as transformers' converter makes it."""
    trunk = hf.TimmWrapperConfig(
        architecture="repvit_m1", model_args={"in_chans": 3, "features_only": True, "out_indices": [0, 1, 2, 3]}
    )
    return hf.EdgeTamVideoConfig(
        vision_config=hf.EdgeTamVisionConfig(backbone_config=trunk),
        enable_temporal_pos_encoding_for_object_pointers=False,
        enable_occlusion_spatial_embedding=False,
    )


def narrow_config() -> Any:
    """A thin trunk with what the larger ones add: large's windows, base-plus's background, and longer first stages."""
    trunk = hf.Sam2HieraDetConfig(
        hidden_size=16,
        embed_dim_per_stage=[16, 32, 64, 128],
        blocks_per_stage=[2, 3, 6, 3],
        global_attention_blocks=[7, 9],
        num_attention_heads_per_stage=[2, 4, 8, 16],
        window_size_per_stage=[8, 4, 16, 8],
        window_positional_embedding_background_size=[14, 14],
    )
    return hf.Sam2VideoConfig(
        vision_config=hf.Sam2VisionConfig(backbone_config=trunk, backbone_channel_list=[128, 64, 32, 16])
    )


def random_tensor(name: str, shape: torch.Size) -> torch.Tensor:
    mean, spread = 0.0, 1 / math.sqrt(shape.numel() // shape[0])
    if name.endswith("pred_obj_score_head.proj_out.bias"):
        mean, spread = 8, 0
    elif name.endswith((".bias", ".running_mean")):
        spread = 0.1
    elif name.endswith(".bn.weight"):
        mean, spread = 0.6, 0.1
    elif len(shape) == 1:
        mean, spread = 1, 0.1
    elif name.startswith("memory_attention") and name.endswith("q_proj.weight"):
        spread *= 4
    seed = 0xCBF29CE484222325  # FNV-1a
    for byte in name.encode():
        seed = (seed ^ byte) * 0x100000001B3 % 2**64
    z = seed + np.arange(1, shape.numel() + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15  # SplitMix64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return torch.from_numpy(mean + spread * math.sqrt(12) * ((z >> 40) / 2**24 - 0.5)).float().view(shape)


def randomise(model: Any) -> Any:
    for name, tensor in model.state_dict().items():
        if tensor.is_floating_point():
            tensor.copy_(random_tensor(name, tensor.shape))
    return model.eval()


def edgetam(size: int) -> Any:
    config = reference.resize(edgetam_config(), size)
    model = randomise(hf.EdgeTamVideoModel(config))
    run_frame = model._run_single_frame_inference

    def local_first(**arguments: Any) -> Any:
        """Report the latents in the bank's order, and keep transformers' own for the frames that follow."""
        out = run_frame(**arguments)
        return out | {"banked": out["maskmem_features"].roll(config.perceiver_resampler_num_latents_2d, 1)}

    model._run_single_frame_inference = local_first
    return model


def narrow(size: int) -> Any:
    return reference.unround(randomise(hf.Sam2VideoModel(reference.resize(narrow_config(), size))))


def record(name: str) -> dict[str, Any]:
    make: Callable[[int], Any]
    if name == "edgetam":
        make, cases, config = edgetam, EDGETAM_CASES, edgetam_config()
    elif name == "narrow":
        make, cases, config = narrow, [(320, "box", 3)], narrow_config()
    else:
        size = name.removeprefix("sam2.1-")
        make = partial(reference.load, repository=f"facebook/sam2.1-hiera-{size}", revision=REVISIONS[size])
        cases, config = HIERA_CASES, None
    return {
        "made_by": f"transformers {hf.__version__}",
        "config": config and json.loads(config.to_json_string()),
        "stride": reference.STRIDE,
        "cases": [reference.run(*case, make) for case in cases],
    }


if __name__ == "__main__":
    for model_name in sys.argv[1:] or ["edgetam", "narrow", *(f"sam2.1-{size}" for size in REVISIONS)]:
        with torch.no_grad():
            text = json.dumps(record(model_name), separators=(",", ":"))
        (Path(__file__).parent / "family" / f"{model_name}.json").write_text(text + "\n")
