"""What lines, and the marks beside the words, say about where paragraphs and sentences end."""
