"""Write stills.jsonl: what transformers answers to prompts on a still, and what SAM 2's own generator finds on a photo.

    go test ./internal/accuracy -run TestStills -save-street /tmp/street.png
    python testdata/stills.py /tmp/street.png \\
        prompts '{"grid":10,"quality":0.7,"stability":0.8}' '{"grid":32}' > testdata/stills.jsonl

Each case is "prompts", or options of masktrack's everything. The time that the generator takes goes to stderr. The
prompts are on reference.py's drawn scene, stretched to the photo's size, since no two JPEG decoders give equal pixels.
The photo is as the Go tests decode it, for the same reason.
Needs torch, torchvision, transformers, pycocotools, and Meta's sam2 package (github.com/facebookresearch/sam2).
"""

import argparse
import json
import re
import sys
import time
from typing import Any

import numpy as np
import torch
from PIL import Image
from reference import REPOSITORY, REVISION, picture
from sam2.automatic_mask_generator import SAM2AutomaticMaskGenerator
from sam2.build_sam import build_sam2
from transformers import Sam2Model, Sam2Processor

PROMPTS: list[dict[str, Any]] = [
    {"points": [[320, 240]], "labels": [1]},
    {"points": [[700, 100]], "labels": [1]},
    {"box": [178, 160, 462, 320]},
    {"box": [178, 160, 462, 320], "points": [[420, 240]], "labels": [0]},
    {"points": [[300, 220], [600, 400], [100, 50]], "labels": [1, 1, 0]},
]

OPTIONS = {"grid": "points_per_side", "quality": "pred_iou_thresh", "stability": "stability_score_thresh"}

# From the names of Meta's tensors to transformers', applied in order.
RENAMES: list[tuple[str, Any]] = [
    (r"^no_mem_embed", "no_memory_embedding"),
    (r"^image_encoder\.trunk", "vision_encoder.backbone"),
    (r"^image_encoder\.(neck\.convs\.\d)\.conv", r"vision_encoder.\1"),
    (r"patch_embed\.proj", "patch_embed.projection"),
    (r"^sam_", ""),
    (r"pe_layer\.positional_encoding_gaussian_matrix", "shared_embedding.positional_embedding"),
    (r"mask_downscaling\.([036])", lambda m: f"mask_embed.conv{int(m[1]) // 3 + 1}"),
    (r"mask_downscaling\.([14])", lambda m: f"mask_embed.layer_norm{int(m[1]) // 3 + 1}"),
    (r"output_upscaling\.([03])", lambda m: f"upscale_conv{int(m[1]) // 3 + 1}"),
    (r"output_upscaling\.1", "upscale_layer_norm"),
    (r"\.norm", ".layer_norm"),
    (r"out_proj", "o_proj"),
    (r"(mlp|mlps\.\d|head)\.layers\.0", r"\1.proj_in"),
    (r"mlp\.layers\.1", "mlp.proj_out"),
    (r"(mlps\.\d|head)\.layers\.1", r"\1.layers.0"),
    (r"(mlps\.\d|head)\.layers\.2", r"\1.proj_out"),
]


def measure(mask: Any) -> dict[str, Any]:
    y, x = np.nonzero(mask.numpy())
    return {"area": len(x), "box": [int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1]}


def answers(model: Any, image: Any) -> list[dict[str, Any]]:
    """For each prompt, the single mask and then the alternatives."""
    processor = Sam2Processor.from_pretrained(REPOSITORY, revision=REVISION)
    embedding = model.get_image_embeddings(picture(1024, 0, True)[None])
    model.mask_decoder.dynamic_multimask_via_stability = False
    result = []
    for prompt in PROMPTS:
        # As Meta's predictor and the video model do, a box is given as two points.
        box = prompt.get("box")
        points = ([box[:2], box[2:]] if box else []) + prompt.get("points", [])
        labels = ([2, 3] if box else []) + prompt.get("labels", [])
        scaled = torch.tensor([[points]]) * model.config.prompt_encoder_config.image_size / torch.tensor(image.size)
        candidates = []
        for several in (False, True):
            out = model(
                image_embeddings=embedding,
                input_points=scaled,
                input_labels=torch.tensor([[labels]]),
                multimask_output=several,
            )
            masks = processor.post_process_masks(out.pred_masks, [image.size[::-1]])[0][0]
            for mask, quality in zip(masks, out.iou_scores[0, 0], strict=True):
                candidates.append({"quality": round(float(quality), 4)} | measure(mask))
        result.append({"command": {"op": "seed"} | prompt, "masks": candidates})
    return result


def metas_model(tensors: dict[str, Any]) -> Any:
    """Meta's model with the same weights, in all the parts that see a still picture."""
    model = build_sam2("configs/sam2.1/sam2.1_hiera_t.yaml", device="cpu")
    for name, tensor in model.state_dict().items():
        if not name.startswith(("image_encoder", "sam_", "no_mem_embed")):
            continue
        if point := re.search(r"point_embeddings\.(\d)", name):
            tensor.copy_(tensors["prompt_encoder.point_embed.weight"][int(point[1])])
            continue
        theirs = name
        for pattern, replacement in RENAMES:
            theirs = re.sub(pattern, replacement, theirs)
        tensor.copy_(tensors[theirs])
    return model


def generate(model: Any, image: Any, options: dict[str, Any], batch: int) -> dict[str, Any]:
    torch.jit.script = lambda module: module  # newer PyTorch lacks it, and it only wraps the resizing of the picture
    settings = {OPTIONS[name]: value for name, value in options.items()}
    generator = SAM2AutomaticMaskGenerator(model, points_per_batch=batch, output_mode="coco_rle", **settings)
    start = time.perf_counter()
    found = generator.generate(np.array(image))
    print(f"{options}: {len(found)} masks in {time.perf_counter() - start:.1f} s", file=sys.stderr)
    masks = [{"quality": round(m["predicted_iou"], 4), "mask": m["segmentation"]} for m in found]
    return {"command": {"op": "everything"} | options, "masks": masks}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("photo")
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--batch", type=int, default=4, help="clicks that the generator decodes at once")
    arguments = parser.parse_args()
    image = Image.open(arguments.photo).convert("RGB")
    model = Sam2Model.from_pretrained(REPOSITORY, revision=REVISION).eval()
    metas = metas_model(model.state_dict())
    for case in arguments.cases:
        lines = (
            answers(model, image) if case == "prompts" else [generate(metas, image, json.loads(case), arguments.batch)]
        )
        for line in lines:
            print(json.dumps(line, separators=(",", ":")), flush=True)


if __name__ == "__main__":
    with torch.no_grad():
        main()
