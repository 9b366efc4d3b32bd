"""The observable tree that the objects of `model` types form. See docs/model.md."""
