"""Coloured Trails: DQN agents negotiate with Theory-of-Mind agents."""
