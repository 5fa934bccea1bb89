"""The parts around the network. `features`, `inputs` and `labels` need no torch."""
