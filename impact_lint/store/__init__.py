"""The on-disk cache. It holds plain data and knows nothing of its meaning."""
