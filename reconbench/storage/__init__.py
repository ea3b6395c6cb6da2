"""The files that reconbench reads and writes: shards, manifests, predictions and runs."""
