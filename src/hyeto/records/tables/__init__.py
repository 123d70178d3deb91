"""The one table reader: from bytes to cells, and from cells to dated depths in mm."""
