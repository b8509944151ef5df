"""Seeded weights in the official files' form, for the encoders that tests cannot download."""

import hashlib
import zlib
from pathlib import Path

import numpy as np
import torch

from geophys_core.encoders.cornet import architecture
from geophys_core.encoders.weights import name_in_folder

VIT_LARGE = {"hidden_size": 1024, "num_attention_heads": 16}
VIT_TINY = {"hidden_size": 32, "num_attention_heads": 2}


def cornet_tensor(key, shape):
    """As the reference values were made: each tensor follows from its name."""
    if key.endswith("num_batches_tracked"):
        return torch.tensor(0)
    uniform = np.random.RandomState(zlib.crc32(key.encode())).uniform(-1, 1, shape)
    if len(shape) > 1:
        values = uniform * np.sqrt(3 / np.prod(shape[1:]))
    else:
        values = 1 + uniform / 4 if key.endswith(("weight", "running_var")) else uniform / 10
    return torch.from_numpy(values).float()


def save_checkpoint(folder, state):
    """In torch's older format, with the training state and the name that the official file has."""
    path = Path(folder, "unnamed.pth")
    content = {"epoch": 43, "state_dict": {f"module.{key}": value for key, value in state.items()}}
    torch.save(content, path, _use_new_zipfile_serialization=False)
    return path.rename(
        path.with_name(f"cornet_s-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}.pth")
    )


def write_cornet(folder):
    with torch.device("meta"):
        shapes = {key: tuple(value.shape) for key, value in architecture().state_dict().items()}
    return save_checkpoint(
        folder, {key: cornet_tensor(key, shape) for key, shape in shapes.items()}
    )


def write_vit(folder, backbone, size, edit=None):
    """A 24-block DINOv2 or DINOv3. `edit` may change the model before it is saved."""
    import transformers

    torch.manual_seed(zlib.crc32(backbone.encode()))
    if backbone == "dinov3":
        config = transformers.DINOv3ViTConfig(
            num_hidden_layers=24,
            intermediate_size=4 * size["hidden_size"],
            num_register_tokens=4,
            **size,
        )
    else:
        config = transformers.Dinov2Config(num_hidden_layers=24, image_size=518, **size)
    model = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    for parameter in model.parameters():
        if parameter.ndim == 1:  # Biases, norms and layer scales, which start out constant.
            parameter += 0.1 * torch.randn_like(parameter)
        elif parameter.ndim == 2:
            parameter.normal_(0, parameter.shape[1] ** -0.5)
    if edit:
        edit(model)
    model.save_pretrained(Path(folder, name_in_folder(backbone)))
    return model
