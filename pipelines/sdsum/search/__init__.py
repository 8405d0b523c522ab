"""Searching a dataset. The two engines, `local/` and `opensearch/`, share the modules beside this one."""
