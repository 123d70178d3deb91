"""Estimators. They follow scikit-learn and know nothing of dates or files."""
