"""OPF clustering as docs/learners.md defines it, written as plainly as possible."""

import math

import numpy as np


def nearest(rows, k):
    """Each row's neighbours and their weights. The rows must be whole numbers, to sum exactly."""
    distances = ((rows[:, None] - rows) ** 2).sum(axis=2).astype(float)
    np.fill_diagonal(distances, np.inf)
    lists = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return lists, np.log1p(np.take_along_axis(distances, lists, axis=1))


def densities(weights):
    width = 2 * weights.max() / 9 or 1
    raw = np.array([sum(math.exp(-w / width) for w in own) / (len(own) + 1) for own in weights])
    return (
        999 * (raw - raw.min()) / np.ptp(raw) + 1 if np.ptp(raw) else np.full(len(raw), 1000.0)
    ).tolist()


def grow(lists, weights, handicap):
    """Each row's root, and the normalised cut."""
    density = densities(weights)
    arcs = [dict(zip(*own, strict=True)) for own in zip(lists.tolist(), weights, strict=True)]
    for row, own in enumerate(lists.tolist()):
        for other in own:
            if density[other] == density[row]:
                arcs[other].setdefault(row, arcs[row][other])
    waiting = {row: value - handicap for row, value in enumerate(density)}
    roots = list(waiting)
    while waiting:
        row = max(waiting, key=waiting.get)
        value = waiting.pop(row)
        value = density[row] if roots[row] == row else value
        for other in arcs[row]:
            if other in waiting and min(value, density[other]) > waiting[other]:
                waiting[other], roots[other] = min(value, density[other]), roots[row]
    sums = np.zeros((len(roots), 2))
    for row, own in enumerate(arcs):
        for other, weight in own.items():
            sums[roots[row], int(roots[other] != roots[row])] += 1 / weight if weight else 0
    return roots, sum(outer / (inner + outer) for inner, outer in sums if outer)


def numbered(clusters):
    """From 0, in the order of their first rows. Noise stays -1."""
    numbers = {}
    return [-1 if own < 0 else numbers.setdefault(own, len(numbers)) for own in clusters]


def cluster(rows, k_max, height):
    """The best k, and the clusters."""
    lists, weights = nearest(rows, k_max)
    best, least = 0, math.inf
    for k in range(1, k_max + 1):
        cut = grow(lists[:, :k], weights[:, :k], 1)[1]
        if cut < least - 1e-9:
            best, least = k, cut
    return best, numbered(grow(lists[:, :best], weights[:, :best], 1000 * height or 1)[0])
