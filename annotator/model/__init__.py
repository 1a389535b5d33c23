"""The model folder, the network, and the engines that run it."""
