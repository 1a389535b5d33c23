"""Only a test tool brings pandas, yet Arrow would spend a third of a second on it in each process."""

raise ModuleNotFoundError("pandas is hidden from the tests' processes", name="pandas")
