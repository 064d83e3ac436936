"""Text as vectors. `embedders` chooses a model, and loads no numpy until one is asked for."""
