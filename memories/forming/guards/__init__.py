"""The checks that stand between what a model says and the ledger."""
