"""Tuning any objective with Optuna, in local processes or on Ray.

The calling process owns the study, and its workers only run the objective. So they need no access
to the storage, and one that dies takes nothing with it.
"""
