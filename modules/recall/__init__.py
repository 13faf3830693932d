"""Finding what bears on a message: the index, vectors, ranking and packing."""
