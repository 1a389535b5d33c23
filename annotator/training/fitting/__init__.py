"""Learning the weights of the network and of the sentence splitter."""
