"""One module a table. Each has `run(ctx, options)`, and its docstring is its help."""
