"""Write what DETR's tests and its 8-bit form need. Needs torch, transformers, timm and pillow.

    python testdata/detr.py stages > testdata/detr.json
    python testdata/detr.py ranges PICTURE... > engine/internal/detr/ranges.json

`stages` samples each stage of transformers' model on a drawn picture. `ranges` measures what each layer of the ResNet
spans; ours are from frames 0 and 30 of the five DAVIS clips, and so from none of the streets that score the detector.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors.torch import load_file
from torch.nn import functional
from transformers import DetrForObjectDetection

REPOSITORY = "facebook/detr-resnet-50"
REVISION = "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
STRIDES = {"resnet": 251, "encoder": 31, "decoder": 37, "probabilities": 1, "boxes": 1}  # of the numbers that are kept
CLIPPED = 1e-5  # the share of a layer's values that may fall outside its range, at each end


def standardised(rgb: np.ndarray) -> torch.Tensor:
    scaled = (rgb / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.from_numpy(scaled).float().permute(2, 0, 1)[None]


def stages() -> dict[str, object]:
    y, x = np.mgrid[:256, :320]
    rgb = np.stack([40 + (x * 7 + y * 3) % 32, 70 + y // 8, 90 + (x // 48 + y // 48) % 2 * 30], axis=-1)
    ball = (x - 130) ** 2 + (y - 150) ** 2 < 60**2
    rgb[ball] = np.stack([250 - y // 16, 180 + x // 8, 40 + 0 * x], axis=-1)[ball]

    model = DetrForObjectDetection.from_pretrained(REPOSITORY, revision=REVISION).eval()
    found: dict[str, torch.Tensor] = {}
    model.model.input_projection.register_forward_pre_hook(lambda _, inputs: found.update(resnet=inputs[0]))
    out = model(pixel_values=standardised(rgb))
    found.update(encoder=out.encoder_last_hidden_state, decoder=out.last_hidden_state)
    found.update(probabilities=out.logits.softmax(-1)[:, :10], boxes=out.pred_boxes)
    return {
        name: {"stride": step, "values": [float(f"{v:.6g}") for v in found[name].flatten()[::step].tolist()]}
        for name, step in STRIDES.items()
    }


def ranges(pictures: list[Path]) -> dict[str, object]:
    weights = load_file(hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION))
    weights = {name.removeprefix("model.backbone.conv_encoder.model."): w for name, w in weights.items()}
    spans = {"pixels": [-2.12, 2.64]}

    def note(name: str, x: torch.Tensor) -> torch.Tensor:
        values, count = x.flatten(), max(1, int(CLIPPED * x.numel()))
        low, high = (float(values.topk(count, largest=end).values[-1]) for end in (False, True))
        before = spans.get(name, [0.0, 0.0])
        spans[name] = [min(before[0], low), max(before[1], high)]
        return x

    def conv(x: torch.Tensor, name: str, norm: str, step: int, *, relu: bool) -> torch.Tensor:
        kernel = weights[f"{name}.weight"]
        x = functional.conv2d(x, kernel, stride=step, padding=kernel.shape[2] // 2)
        parts = ("running_mean", "running_var", "weight", "bias")
        x = functional.batch_norm(x, *(weights[f"{norm}.{part}"] for part in parts))
        return note(name, x.relu() if relu else x)

    for path in pictures:
        x = standardised(np.asarray(Image.open(path).convert("RGB")))
        x = functional.max_pool2d(conv(x, "conv1", "bn1", 2, relu=True), 3, 2, 1)
        for stage, blocks in enumerate((3, 4, 6, 3), 1):
            for block in range(blocks):
                name, step, shortcut = f"layer{stage}.{block}", 1, x
                if block == 0:
                    step = min(stage, 2)
                    shortcut = conv(x, f"{name}.downsample.0", f"{name}.downsample.1", step, relu=False)
                x = conv(x, f"{name}.conv1", f"{name}.bn1", 1, relu=True)
                x = conv(x, f"{name}.conv2", f"{name}.bn2", step, relu=True)
                x = note(name, (conv(x, f"{name}.conv3", f"{name}.bn3", 1, relu=False) + shortcut).relu())
    return {name: [float(f"{end:.4g}") for end in span] for name, span in spans.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["stages", "ranges"])
    parser.add_argument("pictures", nargs="*", type=Path)
    args = parser.parse_args()
    torch.set_grad_enabled(False)
    fixture = stages() if args.what == "stages" else ranges(args.pictures)
    print("{\n" + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in fixture.items()) + "\n}")


if __name__ == "__main__":
    main()
