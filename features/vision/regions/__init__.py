"""Kutics, Nakajima and Ieki, "An object-based approach to similar image retrieval".

Section numbers and equations in this package are that paper's.
"""
