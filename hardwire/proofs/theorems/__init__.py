"""The thesis's claims, each with checks that run the library's own formulas, builders and checkers.

A module holds the claims on one subject, as ``CLAIMS``.
"""
