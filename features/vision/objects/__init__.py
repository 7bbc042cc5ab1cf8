"""Search by object model: locales and the three-step method, and keypoints in an inverted file."""
