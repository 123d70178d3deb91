"""The PyTorch side of networks.py: its own layers and fused Adam, with the rows held in memory."""

import copy
import json
import sys
from types import SimpleNamespace

import measure
import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.parametrizations import weight_norm


def linear(weight, bias=None):
    layer = nn.Linear(*weight.shape, bias=bias is not None)
    layer.weight.data = weight.T.contiguous().clone()
    if bias is not None:
        layer.bias.data = bias.clone()
    return layer


def convolution(direction, kernel, dilation):
    weight = direction.reshape(kernel, -1, direction.shape[1]).flip(0).permute(2, 1, 0)
    layer = nn.Conv1d(weight.shape[1], weight.shape[0], kernel, dilation=dilation)
    layer.weight.data = weight.contiguous()
    nn.init.zeros_(layer.bias)
    return nn.Sequential(nn.ConstantPad1d(((kernel - 1) * dilation, 0), 0), weight_norm(layer))


def split(rows, window):
    steps, variables = window
    return rows[:, : steps * variables].reshape(-1, steps, variables), rows[:, steps * variables :]


def perceptron(job, settings):
    dense = linear(job["layers.0.weight"], job["layers.0.bias"])
    return nn.Sequential(dense, nn.ReLU(), nn.Dropout(settings.dropout))


class Recurrent(nn.Module):
    def __init__(self, job, settings):
        super().__init__()
        inputs = torch.cat([job["from_window"], job["from_statics.weight"]])
        self.lstm = nn.LSTM(len(inputs), settings.units, batch_first=True)
        self.lstm.weight_ih_l0.data.copy_(inputs.T)
        self.lstm.weight_hh_l0.data.copy_(job["from_state"].T)
        self.lstm.bias_ih_l0.data.copy_(job["from_statics.bias"])
        nn.init.zeros_(self.lstm.bias_hh_l0).requires_grad_(False)
        self.drop, self.window = nn.Dropout(settings.dropout), settings.window

    def forward(self, rows):
        window, statics = split(rows, self.window)
        steps = torch.cat([window, statics[:, None].expand(-1, window.shape[1], -1)], 2)
        return self.drop(self.lstm(steps)[0][:, -1])


class Block(nn.Module):
    def __init__(self, job, settings, depth):
        super().__init__()
        at = f"stacks.0.blocks.{depth}"
        self.first = convolution(job[f"{at}.first.direction"], settings.kernel, 2**depth)
        self.second = convolution(job[f"{at}.second.direction"], settings.kernel, 2**depth)
        self.drop, self.resize, self.share = nn.Dropout(settings.dropout), nn.Identity(), None
        if f"{at}.resize" in job:
            self.resize = nn.Conv1d(*job[f"{at}.resize"].shape, 1, bias=False)
            self.resize.weight.data.copy_(job[f"{at}.resize"].T[..., None])
        if settings.name == "drsn-tcn":
            self.share = nn.Sequential(
                linear(job[f"{at}.shrinkage.squeeze"]),
                nn.BatchNorm1d(settings.channels),
                nn.ReLU(),
                linear(job[f"{at}.shrinkage.excite.weight"], job[f"{at}.shrinkage.excite.bias"]),
                nn.Sigmoid(),
            )

    def forward(self, sequence, offset=None):
        hidden = self.first(sequence)
        branch = self.second(self.drop((hidden if offset is None else hidden + offset).relu()))
        if self.share:
            size = branch.abs()
            mean = size.mean(2)
            branch = branch.sign() * (size - (mean * self.share(mean))[..., None]).relu()
        else:
            branch = branch.relu()
        return (self.drop(branch) + self.resize(sequence)).relu()


class Convolutional(nn.Module):
    def __init__(self, job, settings):
        super().__init__()
        depths = range(sum(key.endswith("first.gain") for key in job))
        self.first, *rest = (Block(job, settings, depth) for depth in depths)
        self.rest = nn.Sequential(*rest)
        self.from_statics, self.window = linear(job["stacks.0.from_statics"]), settings.window

    def forward(self, rows):
        window, statics = split(rows, self.window)
        sequence = self.first(window.transpose(1, 2), self.from_statics(statics)[..., None])
        return self.rest(sequence)[..., -1]


class Network(nn.Module):
    def __init__(self, job, settings):
        super().__init__()
        trunk = {"mlp": perceptron, "lstm": Recurrent}.get(settings.name, Convolutional)
        self.trunk, self.start = trunk(job, settings), job["start"]
        width, outputs = getattr(settings, "units", None) or settings.channels, self.start.numel()
        self.skip = settings.skip
        width += self.skip * job["inputs"].shape[1]
        self.head = linear(torch.zeros(width, outputs), torch.zeros(outputs))

    def forward(self, rows, target):
        """Return the hurdle gamma's negative log likelihood per row."""
        features = torch.cat([self.trunk(rows), rows], 1) if self.skip else self.trunk(rows)
        outputs = self.head(features).view(-1, *self.start.shape)
        log_odds, log_mean, log_shape = (outputs + self.start).unbind(1)
        wet, shape = target > 0, log_shape.exp()
        log_depth = torch.where(wet, target, 1).log()
        log_ratio = log_shape + log_depth - log_mean
        log_density = shape * log_ratio - log_ratio.exp() - shape.lgamma() - log_depth
        return (functional.softplus(log_odds) - wet * (log_odds + log_density)).sum() / len(rows)


def fit(job, settings):
    """Return the least cost of the held-back rows after any epoch."""
    network = Network(job, settings)
    average = copy.deepcopy(network).eval()
    weights, averages = list(network.parameters()), list(average.parameters())
    inputs, target, order = job["inputs"], job["target"], job["order"]
    taught = len(order)
    batches = -(-taught // settings.batch)
    adam = torch.optim.Adam(
        weights, settings.rate, weight_decay=settings.penalty / taught, fused=True
    )
    places, costs = torch.arange(batches * settings.batch) % taught, []
    for epoch in range(1, settings.epochs + 1):
        for picked in order[(order[places] + epoch) % taught].split(settings.batch):
            adam.zero_grad()
            network(inputs[picked], target[picked]).backward()
            nn.utils.clip_grad_norm_(weights, 5.0, foreach=True)
            adam.step()
            with torch.no_grad():
                torch._foreach_lerp_(averages, weights, 1 / (1 + settings.averaging * batches))
        with torch.no_grad():
            for kept, moment in zip(average.buffers(), network.buffers(), strict=True):
                kept.copy_(moment)
            costs.append(average(inputs[taught:], target[taught:]).item())
    return min(costs)


def main(path, repeats):
    torch.set_num_threads(1)
    saved = dict(np.load(path))
    settings = SimpleNamespace(**json.loads(str(saved.pop("settings"))))
    job, costs = {key: torch.from_numpy(values) for key, values in saved.items()}, []
    print(measure.call(lambda: costs.append(fit(job, settings)), int(repeats)).cpu_s, costs[-1])


if __name__ == "__main__":
    main(*sys.argv[1:])
