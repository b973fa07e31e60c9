"""The recipes that train the weights in aac_helpers/models. Run them from a checkout."""
