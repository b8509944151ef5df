"""The frozen networks. Only `registry` and `weights` can be imported without torch."""
