"""Files: the cache, writing them whole, downloads, and the one store of arrays."""
