raise ImportError("no driver")
