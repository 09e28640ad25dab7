"""One file per rule. A file that defines a `Rule` here is thereby part of every host.

Hosts import all these files to learn the messages, so each imports its analysis only when it runs.
"""
