from collections.abc import Generator
from itertools import islice

import numpy as np

from hardwire.arrays import Bools, Floats, Ints
from hardwire.proofs.checker.arithmetic import Box, Rejected, enclose
from hardwire.proofs.checker.invariant import Certificate, Dynamics
from hardwire.proofs.checker.regions import Region
from hardwire.proofs.search.runs import Pair, Points, outskirts
from hardwire.proofs.search.cover import *

_WIDTH, _LENGTH = int(P("W",128)), int(P("L",48))
_ADRIFT, _DEEPEST = P("ADR",16), P("DEEP",24)


def find(pair: Pair, dynamics: Dynamics) -> Generator[None, None, Certificate]:
    found = [pair.start()]
    for points, _, kept in islice(outskirts(pair, _WIDTH, 0), _LENGTH):
        found.append(points.take(kept))
        yield
    points = Points(*map(np.concatenate, zip(*found)))
    if len(pair.wrong(points)): raise Rejected("wrong")
    cover = Cover(points, enclose(pair.net.activation, -1e300, 1e300, dynamics.fmt), 2*dynamics.fmt.alpha+1e-8)
    random = np.random.default_rng(0)
    todo = np.arange(len(cover.states))
    batch = 1 + (1 << 18) // dynamics.size
    tried = 0
    while True:
        if len(cover.states) >= P("GROW",1.5) * tried:
            tried = len(cover.states)
            atlas = yield from _widened(pair, dynamics, cover, batch)
            if atlas: return Certificate(boxes=atlas.boxes, states=atlas.states, propose=atlas.nearest)
        coarse, strays, failed = [], [], []
        for begin in range(0, len(todo), batch):
            cells = todo[begin : begin + batch]
            bad, stray, owner = yield from _follow(pair, dynamics, cover, cells, random)
            failed.append(cells[bad > 0])
            bad[owner[bad[owner] == 1]] = 0
            coarse.append(cells[bad > 0]); strays.append(stray)
        failed, coarse = np.concatenate(failed), np.concatenate(coarse)
        strays = Points(*map(np.concatenate, zip(*strays)))
        if P("V",0): print(len(cover.states), len(todo), len(failed), len(coarse), len(strays.states), cover.padding.min(), np.median(cover.padding))
        if not len(failed):
            if len(todo) == len(cover.states):
                atlas = cover.atlas
                return Certificate(boxes=atlas.boxes, states=atlas.states, propose=atlas.nearest)
            todo = np.arange(len(cover.states))
            continue
        if len(pair.wrong(strays)): raise Rejected("wrong")
        grown = cover.add(strays)
        twins = cover.refine(coarse, _influence(pair, cover, coarse, random)) if len(coarse) else coarse
        if P("TWICE",0) and len(coarse):
            both = np.concatenate([coarse, twins])
            twins = np.append(twins, cover.refine(both, _influence(pair, cover, both, random)))
        if cover.padding.min() < 1e-7: raise Rejected("fine")
        todo = np.unique(np.concatenate([failed, grown, twins]))


def _influence(pair, cover, cells, random):
    n = pair.net.units
    low, high = (end[cells] for end in cover.atlas.boxes)
    total = np.zeros((len(cells), n))
    for _ in range(int(P("REP",6))):
        base = cover.members(cells, random).values if P("MEM",0) else low + (high-low)*random.random(low.shape)
        values = np.repeat(base[None, :, None], n, axis=2).repeat(2, axis=0)
        values[0][:, np.arange(n), np.arange(n)] = low
        values[1][:, np.arange(n), np.arange(n)] = high
        values = values.reshape(-1, n).astype(pair.net.h0.dtype)
        for t in range(int(P("LOOK",3))):
            letters = np.tile(np.repeat(random.integers(pair.letters, size=len(cells)), n), 2)
            values = pair.net.step(values, letters)
            s = (pair.net.scores(values) if P("SC",0) else values).reshape(2, len(cells), n, -1)
            total += abs(s[0]-s[1]).sum(axis=2)
    return total + 1e-9


def _children(pair, dynamics, region, states):
    letters, rows = np.divmod(np.arange(pair.letters * len(states)), len(states))
    images = dynamics.step(region.take(rows), letters)
    return images, pair.table.delta[states].T.ravel()


def _widened(pair, dynamics, cover, batch):
    atlas = Atlas(cover.padded(cover.hull, 1e-3), cover.states)
    todo = np.arange(len(atlas.states))
    for _ in range(int(P("ROUNDS",24))):
        low, high = (end.copy() for end in atlas.boxes)
        for begin in range(0, len(todo), batch):
            cells = todo[begin : begin + batch]
            region, states = dynamics.region(Box(*(end[cells] for end in atlas.boxes))), atlas.states[cells]
            for depth in range(int(P("K",2))):
                if not (dynamics.leads(region, pair.wanted[states]) > 0).all():
                    if P("V",0): print("   widen failed",_,depth)
                    return None
                region, states = _children(pair, dynamics, region, states)
                image = Box(region.low, region.high)
                near = atlas.nearest(image, states)
                adrift = ~atlas.holds(near, image, states)
                region, states, near = region.take(adrift), states[adrift], near[adrift]
                yield
                if not len(states): break
            if (atlas.states[near] != states).any(): return None
            wide = cover.padded(Box(region.low, region.high), P("WP",0.02) * (region.high - region.low) + 1e-3)
            np.minimum.at(low, near, np.where(region.low < low[near], wide.low, np.inf))
            np.maximum.at(high, near, np.where(region.high > high[near], wide.high, -np.inf))
        changed = np.flatnonzero(((low != atlas.boxes.low) | (high != atlas.boxes.high)).any(axis=1))
        if not len(changed) and len(todo) == len(low):
            return atlas
        todo = changed if len(changed) else np.arange(len(low))
        atlas = Atlas(Box(low, high), atlas.states)


def _follow(pair, dynamics, cover, cells, random):
    atlas = cover.atlas
    region = dynamics.region(Box(atlas.boxes.low[cells], atlas.boxes.high[cells]))
    runs = cover.members(cells, random)
    runs = runs._replace(values=runs.values.astype(pair.net.h0.dtype))
    root, bad = np.arange(len(cells)), np.zeros(len(cells), dtype=np.int64)
    strays, owners = [runs.take(slice(0))], [root[:0]]
    for depth in range(int(_DEEPEST)+1):
        bad[root[~(dynamics.leads(region, pair.wanted[runs.states]) > 0)]] = 2
        crowded = np.bincount(root, minlength=len(cells)) > (_ADRIFT if depth < _DEEPEST else 0)
        bad[crowded & (bad == 0)] = 1
        over = bad[root] > 0
        if over.any():
            ended = runs.take(over)
            point = Box(*[ended.values.astype(np.float64)] * 2)
            outside = ~atlas.holds(atlas.nearest(point, ended.states), point, ended.states)
            strays.append(ended.take(outside)); owners.append(root[over][outside])
            region, runs, root = region.take(~over), runs.take(~over), root[~over]
        if not len(root):
            break
        region, _ = _children(pair, dynamics, region, runs.states)
        letters, rows = np.divmod(np.arange(pair.letters * len(root)), len(root))
        runs, root = pair.step(runs.take(rows), letters), root[rows]
        image = Box(region.low, region.high)
        adrift = ~atlas.holds(atlas.nearest(image, runs.states), image, runs.states)
        region, runs, root = region.take(adrift), runs.take(adrift), root[adrift]
        yield
        if not len(root):
            break
    return bad, Points(*map(np.concatenate, zip(*strays))), np.concatenate(owners)
