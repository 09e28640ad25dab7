"""The assessment of a change: its size, domains, subsystems, work and risks."""
