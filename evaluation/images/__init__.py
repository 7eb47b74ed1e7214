"""OCI images in which tasks run: getting one from an archive or a registry, and keeping it unpacked on this machine."""
