"""Fits the router's weights on the worlds in this folder. Not part of the installed package."""
