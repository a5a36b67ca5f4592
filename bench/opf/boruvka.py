"""Boruvka's algorithm in plain PyTorch: one full float32 pass of matrix products in each round.

The dot-product formula rounds, so its tree is close to the minimum one but need not be it.
"""

from typing import Any

import torch

TILE_ELEMENTS = 2**29


def nearest_outside(rows: Any, norms: Any, components: Any) -> tuple[Any, Any]:
    distances, neighbors = [], []
    step = max(1, TILE_ELEMENTS // len(rows))
    for first in range(0, len(rows), step):
        own = slice(first, first + step)
        tile = torch.addmm(norms, rows[own], rows.T, alpha=-2)
        least = tile.masked_fill_(components[own, None] == components, torch.inf).min(1)
        distances.append(least.values + norms[own])
        neighbors.append(least.indices)
    return torch.cat(distances), torch.cat(neighbors)


def find_roots(parents: Any) -> tuple[Any, Any]:
    """Each node's root, and which nodes are roots. Rounding and ties can close cycles of any
    length, so each cycle is cut at its lowest node."""
    names = torch.arange(len(parents), device=parents.device)
    lowest = names
    for _ in range(len(parents).bit_length()):
        lowest = torch.minimum(lowest, lowest[parents])
        parents = parents[parents]
    roots = lowest[parents]
    return roots, roots == names


def tree_weight(rows: Any) -> float:
    """The sum of the squared lengths of the tree's edges."""
    rows = rows - rows.mean(0)
    norms = rows.square().sum(1)
    count = len(rows)
    numbers = torch.arange(count, device=rows.device)
    components, weight = numbers, 0.0
    while count > 1:
        distances, neighbors = nearest_outside(rows, norms, components)
        least = distances.new_full((count,), torch.inf)
        least.scatter_reduce_(0, components, distances, "amin")
        holders = torch.where(distances == least[components], numbers, -1)
        ends = numbers.new_full((count,), -1).scatter_reduce_(0, components, holders, "amax")
        roots, is_root = find_roots(components[neighbors[ends]])
        joined = ends[~is_root]
        weight += float((rows[joined] - rows[neighbors[joined]]).double().square().sum())
        names, renamed = roots.unique(return_inverse=True)
        components, count = renamed[components], len(names)
    return weight
