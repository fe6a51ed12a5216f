"""Read-only SQL over the documented views, and the cache of per-run facts behind them."""
