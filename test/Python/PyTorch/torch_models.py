"""Small models, written as their users write them."""

import torch
from torch import nn
from torch.nn import functional


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


class LlamaBlock(nn.Module):
    def __init__(self, width=64, heads=4, groups=2, hidden=96):
        super().__init__()
        self.size = width // heads
        self.attention_norm, self.feed_norm = nn.RMSNorm(width), nn.RMSNorm(width)
        self.query, self.out = (nn.Linear(width, width, bias=False) for _ in range(2))
        self.key, self.value = (nn.Linear(width, groups * self.size, bias=False) for _ in range(2))
        self.gate, self.up = (nn.Linear(width, hidden, bias=False) for _ in range(2))
        self.down = nn.Linear(hidden, width, bias=False)
        self.register_buffer("rates", 1e4 ** -(torch.arange(0, self.size, 2) / self.size))
        for norm in self.attention_norm, self.feed_norm:
            nn.init.normal_(norm.weight, mean=1, std=0.1)

    def rotate(self, x):
        angles = torch.outer(torch.arange(x.shape[2]).float(), self.rates).repeat(1, 2)
        first, second = x.chunk(2, dim=-1)
        turned = torch.cat([-second, first], dim=-1)
        return x * angles.cos().to(x.dtype) + turned * angles.sin().to(x.dtype)

    def forward(self, x):
        normal = self.attention_norm(x)
        query, key, value = (
            project(normal).unflatten(-1, (-1, self.size)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        mixed = functional.scaled_dot_product_attention(
            self.rotate(query), self.rotate(key), value, is_causal=True, enable_gqa=True
        )
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        normal = self.feed_norm(x)
        return x + self.down(functional.silu(self.gate(normal)) * self.up(normal))


class BertLayer(nn.Module):
    """With the embeddings before it."""

    def __init__(self, width=48, heads=4, words=100):
        super().__init__()
        self.size = width // heads
        self.words, self.positions = nn.Embedding(words, width), nn.Embedding(32, width)
        self.project, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.feed = nn.Sequential(nn.Linear(width, 96), nn.GELU(), nn.Linear(96, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width, eps=1e-12) for _ in range(3))
        self.dropout = nn.Dropout(0.1)

    def forward(self, ids):
        batch, length = ids.shape
        x = self.norms[0](self.words(ids) + self.positions(torch.arange(length)))
        heads = self.project(x).view(batch, length, 3, -1, self.size)
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        scores = query @ key.transpose(-1, -2) / self.size**0.5
        scores = scores.masked_fill(ids[:, None, None] == 0, torch.finfo(x.dtype).min)
        mixed = self.dropout(scores.softmax(-1)) @ value
        x = self.norms[1](x + self.out(mixed.transpose(1, 2).reshape(x.shape)))
        return self.norms[2](x + self.dropout(self.feed(x)))


class ResidualNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 8, 3, padding=1, bias=False),
            nn.BatchNorm2d(8),
            nn.ReLU(inplace=True),
            nn.MaxPool2d(3, stride=2, padding=1),
        )
        self.branch = nn.Sequential(nn.Conv2d(8, 8, 3, padding=1, groups=2), nn.GroupNorm(2, 8))
        self.head = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 5))

    def forward(self, images):
        x = self.stem(images)
        y = self.branch(x)
        y += x
        return self.head(y.relu()).log_softmax(1)
