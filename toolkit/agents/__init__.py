"""Agents that are not neural networks, and the interface that all agents share."""
