"""Reading someone's trained model. Modules and checkpoints both become a ``Model`` first."""
