"""Write owlvit.json: the tokens, phrase embeddings, logits and boxes of transformers' OWL-ViT on a drawn picture.

    python testdata/owlvit.py > testdata/owlvit.json

The time of a look goes to stderr. Needs torch and transformers.
"""

import argparse
import json
import statistics
import sys
import time

import numpy as np
import torch
from transformers import AutoTokenizer, OwlViTForObjectDetection

REPOSITORY = "google/owlvit-base-patch32"
REVISION = "cbc355fb364588351c5d51c7f74465e8e7ec6f72"
SIDE = 768
STRIDE = 7  # of the numbers that are kept; it shares no factor with any axis

PHRASES = ["a yellow ball", "a photo of a person", "a b c d e f g h i j k l m n"]
TEXTS = [
    *PHRASES,
    "",
    "  The RED\tforklift\n",
    "driver's van, they'll've 1920x1080 #7?",
    "hi-vis (orange)... <b>&amp;",
    "caf\u00e9 cafe\u0301 STRA\u00dfE \u0130zmir \u039f\u0394\u039f\u03a3",
    "no\u00a0break\u3000wide\u0085next\u00adsoft\x0bup\x7f",
    "\u8d64\u3044\u8eca \u0441\u043e\u0431\u0430\u043a\u0430 \u0643\u0644\u0628 \u0915\u0941\u0924\u094d\u0924\u093e",
    "\U0001f415\U0001f40e \u00bd \u0663",
    "aaaaaaaaaaa antidisestablishmentarianism",
]


def picture() -> torch.Tensor:
    """A ball on a chequered slope, standardised. It is drawn, since no two JPEG decoders give equal pixels."""
    y, x = np.mgrid[:SIDE, :SIDE]
    rgb = np.stack([40 + (x * 7 + y * 3) % 32, 70 + y // 8, 90 + (x // 48 + y // 48) % 2 * 30], axis=-1)
    ball = (x - 300) ** 2 + (y - 400) ** 2 < 120**2
    rgb[ball] = np.stack([250 - y // 16, 180 + x // 8, 40 + 0 * x], axis=-1)[ball]
    scaled = (rgb / 255 - [0.48145466, 0.4578275, 0.40821073]) / [0.26862954, 0.26130258, 0.27577711]
    return torch.from_numpy(scaled).float().permute(2, 0, 1)[None]


def sample(tensor: torch.Tensor) -> list[float]:
    return [float(f"{x:.6g}") for x in tensor.flatten()[::STRIDE].tolist()]


def time_looks(model: OwlViTForObjectDetection, phrase: torch.Tensor, count: int) -> float:
    """The median time of a look for a phrase that is already embedded."""
    pixels, times = picture(), []
    for _ in range(count):
        start = time.perf_counter()
        grid = model.image_embedder(pixels)[0]
        model.class_predictor(grid.flatten(1, 2), phrase)
        model.box_predictor(grid.flatten(1, 2), grid)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", help="a copy of the repository, in place of the hub")
    parser.add_argument("--looks", type=int, default=5, help="how many to time")
    args = parser.parse_args()
    torch.set_grad_enabled(False)
    tokenizer = AutoTokenizer.from_pretrained(args.folder or REPOSITORY, revision=REVISION)
    model = OwlViTForObjectDetection.from_pretrained(args.folder or REPOSITORY, revision=REVISION).eval()
    out = model(**tokenizer(PHRASES, padding="max_length", max_length=16, return_tensors="pt"), pixel_values=picture())
    fixture = {
        "tokens": {text: tokenizer(text)["input_ids"] for text in TEXTS},
        "phrases": PHRASES,
        "stride": STRIDE,
        "embeddings": sample(out.text_embeds),
        "logits": sample(out.logits),
        "boxes": sample(out.pred_boxes),
    }
    print("{\n" + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in fixture.items()) + "\n}")
    print(f"a look takes {time_looks(model, out.text_embeds[:, :1], args.looks):.3f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
