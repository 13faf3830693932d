"""The chat model's reply inside AstrBot: its request, its tools, its shape and its delivery."""
