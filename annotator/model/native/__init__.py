"""The small network in int8 on x86, with our own kernels. It mirrors `annotator.model.network`."""
