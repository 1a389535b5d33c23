"""The network in torch, for training and GPUs. Annotating on a CPU never imports this package."""
