"""Searches for proofs and counterexamples. The checker confirms whatever they find."""
