//! Scenes, declared in a model's comments.
