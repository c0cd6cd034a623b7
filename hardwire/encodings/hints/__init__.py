"""Part of a machine as the weights to start training from (thesis, Chapter 5)."""
