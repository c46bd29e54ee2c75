"""The Python interface: all that the command line does, with pandas frames in and out.

    import guildgraph.api as gg

    gg.load_presence("trace.csv")
    gg.detect(window="7d")
    gg.communities(activities="raid")

The names in `__init__.pyi` are the public surface. Each is imported when first used, so that a
quick query does not wait for Numba or SciPy. Warnings go to the `guildgraph` logger.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
