"""What any program needs, and every feature shares: files, archives, processes and the terminal."""
