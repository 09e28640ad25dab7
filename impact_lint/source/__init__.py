"""Root, settings and file discovery; bytes from the disk, a git revision or a buffer."""
