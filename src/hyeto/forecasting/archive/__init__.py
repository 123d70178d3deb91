"""The archive of what was issued, and its way back beside the rain that fell."""
