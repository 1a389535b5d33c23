"""The text and metadata of formats that a library reads. Each module's `extract` runs in a child process."""
