"""LRSI: a cascade for every machine that has no forbidden cycle.

Theorem 4-8 of Kremer's thesis shows that such a cycle rules a cascade out. This construction
shows that nothing else does.
"""
