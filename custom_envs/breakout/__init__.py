"""Breakout: rules, observations, environments and drawing."""
