"""DINOv2 and DINOv3.

transformers loads the model. Its weights then run through a leaner block of our own, with one
product for queries, keys and values, and with the position terms computed once.
"""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from geophys_core.encoders.base import Activations, Encoder
from geophys_core.encoders.linear import Linear
from geophys_core.errors import GeoPhysError
from geophys_core.video.crop import SIDE


class VisionTransformer(Encoder):
    def __init__(
        self, weights: Path | None, layers: Sequence[str], device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(weights, layers, device, dtype)
        model = _load(weights)
        blank = torch.zeros(1, 3, SIDE, SIDE)
        patchify = next(part for part in model.embeddings.modules() if isinstance(part, nn.Conv2d))
        self.patch_side = patchify.kernel_size[0]
        # In float32 on every device: it is cheap, and rounding here would pass for motion.
        self.patch_weight = patchify.weight.flatten(1).to(device, copy=True)
        # A blank image's embedding is all that does not depend on the image: [1, tokens, width].
        self.constant_tokens = model.embeddings(blank).to(device)
        self.leading_tokens = self.constant_tokens.shape[1] - (SIDE // self.patch_side) ** 2

        self.rotation = None
        if model.config.model_type == "dinov3_vit":
            cosines, sines = _part(model, "rotary_emb", "rope_embeddings")(blank)
            self.rotation = _Rotation(cosines, sines, self.leading_tokens, device, dtype)

        blocks, depth = _part(model, "layer"), max(int(layer) for layer in layers)
        if depth > len(blocks):
            raise GeoPhysError(f"the model in {weights} has no layer {depth}")
        heads = model.config.num_attention_heads
        self.blocks = [_Block(block, heads, device, dtype) for block in blocks[:depth]]

    def forward(self, images: Tensor, layers: Sequence[str]) -> Activations:
        side = self.patch_side
        patches = images.unfold(2, side, side).unfold(3, side, side).permute(0, 2, 3, 1, 4, 5)
        patches = patches.flatten(3).flatten(1, 2)
        tokens = self.constant_tokens.repeat(len(images), 1, 1)
        # Frame by frame, so that the sums run in one order at any batch size: a last bit that
        # changed here would change how float16 rounds in every block.
        for frame, its_patches in zip(tokens, patches, strict=True):
            frame[self.leading_tokens :].addmm_(its_patches, self.patch_weight.T)
        activations = {}
        for depth, block in enumerate(self.blocks[: max(map(int, layers))], start=1):
            tokens = block(tokens, self.rotation)
            if str(depth) in layers:
                activations[str(depth)] = tokens
        return activations


class _Rotation:
    """DINOv3's rotary position code, which leaves the leading tokens as they are."""

    def __init__(
        self, cosines: Tensor, sines: Tensor, leading: int, device: torch.device, dtype: torch.dtype
    ) -> None:
        half = sines.shape[-1] // 2
        signed = torch.cat([-sines[:, :half], sines[:, half:]], dim=1)
        self.cosines, self.sines = (
            functional.pad(table, (0, 0, leading, 0), value=rest)[:, None, None].to(device, dtype)
            for table, rest in ((cosines, 1.0), (signed, 0.0))
        )

    def __call__(self, heads: Tensor) -> Tensor:
        """Queries and keys [n, tokens, 2, heads, head width], turned."""
        swapped = heads.roll(heads.shape[-1] // 2, dims=-1)
        return swapped.mul_(self.sines).addcmul_(heads, self.cosines)


class _Block:
    def __init__(self, block: Any, heads: int, device: torch.device, dtype: torch.dtype) -> None:
        def linear(*names: tuple[str, str]) -> Linear:
            return Linear([_part(block, *each) for each in names], device, dtype)

        self.heads = heads
        self.norms = [copy.deepcopy(norm).to(device) for norm in (block.norm1, block.norm2)]
        self.project = linear(("q_proj", "query"), ("k_proj", "key"), ("v_proj", "value"))
        self.mix = linear(("o_proj", "dense"))
        self.widen = linear(("up_proj", "fc1"))
        self.narrow = linear(("down_proj", "fc2"))
        # Not folded into the weights: scaled, DINOv3's updates overflow float16.
        self.scales = torch.stack([block.layer_scale1.lambda1, block.layer_scale2.lambda1]).to(
            device
        )

    def __call__(self, tokens: Tensor, rotation: _Rotation | None) -> Tensor:
        """float32 [n, tokens, width] -> the same"""
        heads = self.project(self.norms[0](tokens)).unflatten(2, (3, self.heads, -1))
        queries, keys = (rotation(heads[:, :, :2]) if rotation else heads[:, :, :2]).unbind(2)
        attended = functional.scaled_dot_product_attention(
            queries.transpose(1, 2), keys.transpose(1, 2), heads[:, :, 2].transpose(1, 2)
        )
        tokens = torch.addcmul(
            tokens, self.mix(attended.transpose(1, 2).flatten(2)), self.scales[0]
        )
        hidden = torch.ops.aten.gelu_(self.widen(self.norms[1](tokens)))
        return tokens.addcmul_(self.narrow(hidden), self.scales[1])


def _part(module: nn.Module, *names: str) -> Any:
    """The submodule with one of these names, which differ by family and transformers release."""
    return next(part for path, part in module.named_modules() if path.split(".")[-1] in names)


def _load(folder: Path | None) -> Any:
    from transformers import AutoModel

    with _no_loading_bar():
        model, report = AutoModel.from_pretrained(
            str(folder), dtype=torch.float32, local_files_only=True, output_loading_info=True
        )
    config = model.config
    gated = getattr(config, "use_swiglu_ffn", False) or getattr(config, "use_gated_mlp", False)
    if config.model_type not in ("dinov2", "dinov3_vit") or gated or config.hidden_act != "gelu":
        raise GeoPhysError(f"{folder} is not a DINOv2 or DINOv3 ViT with a plain GELU block")
    if report["missing_keys"]:
        raise GeoPhysError(f"the weights in {folder} lack {min(report['missing_keys'])}")
    return model.eval().requires_grad_(False)


@contextmanager
def _no_loading_bar() -> Iterator[None]:
    from transformers.utils import logging

    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()
