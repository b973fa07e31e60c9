"""What a model reads. Each kind is an `Input`, which turns audio or clips into arrays."""
