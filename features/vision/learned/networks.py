"""SigLIP 2 and DINOv2, on the best device and number type that this machine has."""

import threading
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from more_itertools import chunked, map_reduce

from features.vision.learned.inputs import PATCH

SIGLIP = "google/siglip2-base-patch16-224"
DINO = "facebook/dinov2-small"
# Vectors of other weights cannot be compared with the stored ones, nor with the reference phrases.
SIGLIP_FINGERPRINT = 0x5B80D949
DINO_FINGERPRINT = 0x50902110

TOKENS = 64  # SigLIP 2 was trained on lower case, padded to this length
CPU_BATCH = 4  # larger batches fall out of the processor's cache
GPU_BATCH = 64
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Networks:
    """`siglip` and `dino` are names on the model hub, or folders. Pictures come as `inputs` makes them."""

    def __init__(self, siglip: str, dino: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self.dtype = torch.bfloat16 if _has_bfloat16(self.device) else torch.float32
        self._batch = CPU_BATCH if self.device.type == "cpu" else GPU_BATCH
        self._dino = self._model(dino, DINO, DINO_FINGERPRINT)
        self._siglip = self._model(siglip, SIGLIP, SIGLIP_FINGERPRINT)
        self._tokenizer = _fetched(transformers.AutoTokenizer.from_pretrained, siglip)
        self._tokenizing = threading.Lock()

    @torch.inference_mode()
    def meanings(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        """SigLIP's vector for each picture, as (pictures, 768)."""
        batches = (self._pixels(batch, (0.5,), (0.5,)) for batch in chunked(pictures, self._batch))
        return _array(torch.cat([self._siglip.vision_model(batch).pooler_output for batch in batches]))

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> np.ndarray:
        """SigLIP's vector for each text, as (texts, 768). Only a text's first 63 tokens count."""
        with self._tokenizing:
            tokens = self._tokenizer(
                [text.lower() for text in texts], padding="max_length", max_length=TOKENS, truncation=True
            )
        batches = torch.tensor(tokens.input_ids, device=self.device).split(4 * self._batch)
        return _array(torch.cat([self._siglip.text_model(batch).pooler_output for batch in batches]))

    @torch.inference_mode()
    def tokens(self, pictures: Sequence[np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
        """DINOv2's class token, (384,), and patch tokens, (rows, columns, 384), for each picture."""
        found = {}
        for shape, numbers in map_reduce(range(len(pictures)), lambda n: pictures[n].shape).items():
            for batch in chunked(numbers, self._batch):
                pixels = self._pixels([pictures[n] for n in batch], IMAGENET_MEAN, IMAGENET_SPREAD)
                for number, tokens in zip(batch, _array(self._dino(pixels).last_hidden_state), strict=True):
                    found[number] = tokens[0], tokens[1:].reshape(shape[0] // PATCH, shape[1] // PATCH, -1)
        return [found[number] for number in range(len(pictures))]

    def _model(self, source: str, expected: str, fingerprint: int) -> Any:
        # On a processor, plain products of bfloat16 are twice as fast as torch's fused attention.
        attention = "eager" if (self.device.type, self.dtype) == ("cpu", torch.bfloat16) else "sdpa"
        model = _fetched(
            transformers.AutoModel.from_pretrained,
            source,
            dtype=self.dtype,
            attn_implementation=attention,
            use_safetensors=True,
        )
        if _fingerprint(model) != fingerprint:
            raise ValueError(f"{source} does not hold the weights of {expected}.")
        return model.to(self.device)

    def _pixels(
        self, pictures: Sequence[np.ndarray], mean: Sequence[float], spread: Sequence[float]
    ) -> torch.Tensor:
        pixels = torch.from_numpy(np.stack(pictures)).to(self.device) / 255
        centred = (pixels - pixels.new_tensor(mean)) / pixels.new_tensor(spread)
        return centred.permute(0, 3, 1, 2).to(self.dtype)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether it is in the hardware. Emulated, it is slower than float32."""
    if device.type == "cpu":
        return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def _fetched(load: Callable[..., Any], source: str, **options: Any) -> Any:
    """From the disk if it is there, so that a start needs no network and the hub is asked only once."""
    if source.startswith(("/", ".", "~")) and not Path(source).is_dir():
        raise FileNotFoundError(f"There is no folder {source}.")
    try:
        return load(source, local_files_only=True, trust_remote_code=False, **options)
    except OSError:
        return load(source, trust_remote_code=False, **options)


def _fingerprint(model: torch.nn.Module) -> int:
    """A checksum of the first values of every weight. Their names, order and precision do not matter."""
    heads = {
        weight.detach().flatten()[:8].bfloat16().float().numpy().tobytes() for weight in model.parameters()
    }
    return zlib.crc32(b"".join(sorted(heads)))


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.float().cpu().numpy()
