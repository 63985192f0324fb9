"""Time the transformers implementation of SAM 2.1, without running all of a clip."""

import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import transformers
from clips import Clip
from PIL import Image

FULL_BANK = 16  # the first frame that has every memory and pointer behind it
MEMORIES = 7  # the most that a frame attends to


@dataclass(frozen=True)
class Cost:
    """Seconds a frame, for one number of objects."""

    seed: float
    first: float  # with one memory
    full: float

    def total(self, frames: int) -> float:
        """Seconds for the start of a clip, over which each frame attends to one more memory until it has them all."""
        each = (self.full - self.first) / (MEMORIES - 1)
        return self.seed + sum(self.first + each * (min(n, MEMORIES) - 1) for n in range(1, frames))


class Peer:
    """The model in fp32 on the CPU."""

    def __init__(self, weights: Path, size: int, threads: int) -> None:
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(threads)
        config = transformers.Sam2VideoConfig.from_pretrained(weights)
        config.image_size = config.prompt_encoder_config.image_size = size
        config.memory_attention_rope_feat_sizes = [size // 16, size // 16]
        config.vision_config.backbone_feature_sizes = [[side, side] for side in (size // 4, size // 8, size // 16)]
        self.model = transformers.Sam2VideoModel.from_pretrained(weights, config=config).eval()
        self.size = size
        self.name = f"transformers {transformers.__version__} with torch {torch.__version__} at {size}"
        with torch.inference_mode():  # so that no timed frame pays for paging the weights in
            self.model.get_image_features(torch.zeros(1, 3, size, size))

    def cost(self, clip: Clip, timed: int) -> Cost:
        """Run frames 0 and 1, fill the banks with copies of frame 1, and time some frames from FULL_BANK on."""
        frames, session = clip.frames(), self._seed(clip)
        seed, first = self._step(session, frames[0], 0), self._step(session, frames[1], 1)
        for outputs in session.output_dict_per_obj.values():
            bank = outputs["non_cond_frame_outputs"]
            bank.update(dict.fromkeys(range(2, FULL_BANK), bank[1]))
        full = [self._step(session, frames[n % len(frames)], n) for n in range(FULL_BANK, FULL_BANK + timed)]
        return Cost(seed, first, statistics.mean(full))

    def _seed(self, clip: Clip) -> "transformers.Sam2VideoInferenceSession":
        masks = clip.objects()
        height, width = masks[0].shape
        session = transformers.Sam2VideoInferenceSession(video_height=height, video_width=width, dtype=torch.float32)
        for number, mask in enumerate(masks):
            index = session.obj_id_to_idx(number)
            session.obj_with_new_inputs.append(number)
            image = Image.fromarray(mask).convert("L")
            if clip.seed == "mask":
                session.add_mask_inputs(index, 0, (self._stretch(image) > 0.5)[None, None])
            else:
                corners = torch.tensor(image.getbbox()).reshape(1, 1, 2, 2) / torch.tensor([width, height]) * self.size
                session.add_point_inputs(index, 0, {"point_coords": corners, "point_labels": torch.tensor([[[2, 3]]])})
        return session

    def _step(self, session: "transformers.Sam2VideoInferenceSession", path: Path, number: int) -> float:
        rgb = self._stretch(Image.open(path).convert("RGB"))
        frame = ((rgb - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])).permute(2, 0, 1)
        frame = frame.contiguous()
        start = time.perf_counter()
        with torch.inference_mode():
            self.model(inference_session=session, frame=frame, frame_idx=number)
        return time.perf_counter() - start

    def _stretch(self, image: Image.Image) -> torch.Tensor:
        return torch.from_numpy(np.array(image.resize((self.size, self.size), Image.Resampling.BILINEAR))) / 255
