"""The model that training starts from: a new one, or one to fine-tune."""
