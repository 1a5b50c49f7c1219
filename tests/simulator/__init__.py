"""Lives a made-up firm's months from a seed, and holds each signing against the true books."""
