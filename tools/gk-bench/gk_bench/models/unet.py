"""A small U-Net, for the ops of segmentation and diffusion models that torchvision's lack."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def make_stage(channels_in: int, channels: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(channels_in, channels, kernel_size=3, padding=1),
        nn.GroupNorm(num_groups=8, num_channels=channels),
        nn.SiLU(),
        nn.Conv2d(channels, channels, kernel_size=3, padding=1),
        nn.SiLU(),
    )


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.ModuleList([make_stage(3, 16), make_stage(16, 32), make_stage(32, 64)])
        self.bottom = make_stage(64, 128)
        steps = [(128, 64), (64, 32), (32, 16)]
        self.enlargers = nn.ModuleList(
            [nn.ConvTranspose2d(*step, kernel_size=2, stride=2) for step in steps]
        )
        self.decoder = nn.ModuleList([make_stage(*step) for step in steps])

    def descend(self, features: Tensor, level: int) -> Tensor:
        if level == len(self.encoder):
            return self.bottom(features)
        across = self.encoder[level](features)
        below = self.descend(functional.max_pool2d(across, kernel_size=2), level + 1)
        joined = torch.cat((self.enlargers[-1 - level](below), across), dim=1)
        return self.decoder[-1 - level](joined)

    def forward(self, image: Tensor) -> Tensor:
        return functional.interpolate(self.descend(image, 0), scale_factor=2, mode="bilinear")
