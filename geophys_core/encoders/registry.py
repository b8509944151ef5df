"""One record per encoder."""

from dataclasses import dataclass

from geophys_core.errors import require_known

ALL_LAYERS = "all"


@dataclass(frozen=True)
class HubWeights:
    repository: str
    revision: str
    licence: str
    files: tuple[str, ...] = ("config.json", "model.safetensors")


@dataclass(frozen=True)
class CheckpointWeights:
    url: str
    """Named in torch.hub's way: `<model>-<the start of its SHA-256>.pth`."""
    licence: str


@dataclass(frozen=True, kw_only=True)
class EncoderRecord:
    network: str
    """`module:class` of its `Encoder`, imported only when the model is built."""
    weights: HubWeights | CheckpointWeights
    layers: tuple[str, ...]
    readout: str
    gflop_per_frame: float
    """At the readout; cluster jobs size their time limit by it."""
    tokens: int = 256
    has_cls: bool = False
    weightless_layers: tuple[str, ...] = ()
    stands_in_for: str | None = None
    float16_on_gpu: bool = True
    map_strides: tuple[int, ...] = ()
    """Of a convolutional network: the pixels between the cells of each layer's map."""

    def map_stride(self, layer: str) -> int:
        return self.map_strides[self.layers.index(layer)] if self.map_strides else 1


def _blocks(depth: int) -> tuple[str, ...]:
    return tuple(str(layer) for layer in range(1, depth + 1))


ENCODERS = {
    "dinov2": EncoderRecord(
        network="geophys_core.encoders.vit:VisionTransformer",
        weights=HubWeights(
            "facebook/dinov2-large", "47b73eefe95e8d44ec3623f8890bd894b6ea2d6c", "Apache-2.0"
        ),
        layers=_blocks(24),
        readout="12",
        gflop_per_frame=81,
        has_cls=True,
    ),
    "dinov3": EncoderRecord(
        network="geophys_core.encoders.vit:VisionTransformer",
        weights=HubWeights(
            "facebook/dinov3-vitl16-pretrain-lvd1689m",
            "ea8dc2863c51be0a264bab82070e3e8836b02d51",
            "DINOv3 License, gated",
        ),
        layers=_blocks(24),
        readout="18",
        gflop_per_frame=94,
        tokens=196,
        has_cls=True,
    ),
    "cornet": EncoderRecord(
        network="geophys_core.encoders.cornet:CORnet",
        weights=CheckpointWeights(
            "https://s3.amazonaws.com/cornet-models/cornet_s-1d3f7974.pth",
            "see dicarlolab/CORnet, GPL-3.0",
        ),
        layers=("V1", "V2", "V4", "IT"),
        readout="IT",
        gflop_per_frame=33,
        map_strides=(4, 8, 16, 32),
    ),
    "vonenet": EncoderRecord(
        network="geophys_core.encoders.vonenet:VOneNet",
        weights=HubWeights(
            "timm/resnet50.tv_in1k",
            "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa",
            "BSD-3-Clause",
            ("model.safetensors",),
        ),
        layers=("vone_block", "layer1", "layer2", "layer3", "layer4"),
        readout="vone_block",
        gflop_per_frame=3,
        weightless_layers=("vone_block",),
        map_strides=(4, 4, 8, 16, 32),
    ),
    "dinov2-small": EncoderRecord(
        network="geophys_core.encoders.vit:VisionTransformer",
        weights=HubWeights(
            "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "Apache-2.0"
        ),
        layers=_blocks(12),
        readout="6",
        gflop_per_frame=6,
        has_cls=True,
        stands_in_for="dinov2",
        # It is cheap enough for float32, which near-static clips need to keep their values.
        float16_on_gpu=False,
    ),
}


def encoder_record(name: str) -> EncoderRecord:
    require_known("encoder", name, ENCODERS)
    return ENCODERS[name]


def expand_layers(backbone: str, layer: str) -> tuple[str, ...]:
    return ENCODERS[backbone].layers if layer == ALL_LAYERS else (layer,)
