"""Networks, training and export. Needs the `train` extra."""
