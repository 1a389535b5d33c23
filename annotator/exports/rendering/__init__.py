"""What any format needs to turn a batch of rows into text."""
